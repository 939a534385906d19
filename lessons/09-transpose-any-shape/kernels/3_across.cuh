// Step 3: blocks run across many strips, so that shared cache lines are still in the L2.
#pragma once

#include "tiles.cuh"

namespace any_shape {

constexpr unsigned many_strips = 128;

inline void launch_across(const Job& job) { launch_tiles<64, sector>(job, many_strips); }

}  // namespace any_shape
