// Step 2: each block loads one sector of extra rows, so that it can store whole sectors.
#pragma once

#include "tiles.cuh"

namespace any_shape {

inline void launch_whole_sectors(const Job& job) { launch_tiles<64, sector>(job, 1); }

}  // namespace any_shape
