// Step 2: aligned stores. Each block loads 8 extra rows, so that it can store whole sectors.
#pragma once

#include "tiles.cuh"

namespace any_shape {

inline void launch_aligned_stores(const Job& job) { launch_tiles<64, sector_floats>(job, 1); }

}  // namespace any_shape
