// Step 1: 64 x 64 tiles, as in lesson 08. Steps 1 to 3 launch one kernel with different arguments.
#pragma once

#include "tiles.cuh"

namespace any_shape {

inline void launch_plain_tiles(const Job& job) { launch_tiles<64, 0>(job, 1); }

}  // namespace any_shape
