// Step 1: lesson 08's tiles. Steps 1 to 3 are one kernel, with different arguments.
#pragma once

#include "tiles.cuh"

namespace any_shape {

inline void launch_plain_tiles(const Job& job) { launch_tiles<64, 0>(job, 1); }

}  // namespace any_shape
