// Counts the sectors and bank conflicts of the loads and stores that unchanged kernels really make.
// The kernels' file must be instrumented: see count_accesses_in() in cmake/Emulator.cmake.
#pragma once

#include <cstddef>
#include <functional>

namespace emulator {

// A request is one load or store instruction of one warp.
struct Requests {
  std::size_t count = 0;
  std::size_t cost = 0;  // Of them all.
  [[nodiscard]] double mean() const {
    return static_cast<double>(cost) / static_cast<double>(count);
  }
};

struct AccessCounts {
  Requests global_loads, global_stores;  // The cost is the number of 32-byte sectors.
  Requests shared_loads, shared_stores;  // The cost is the most words that one bank must serve.
  // Without a conflict that is 1, or 4 for a float4.
};

// Counts the accesses of every kernel that `launch` launches.
AccessCounts count_accesses(const std::function<void()>& launch);

}  // namespace emulator
