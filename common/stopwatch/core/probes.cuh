// An empty kernel, and a kernel that measures the SM clock frequency.
#pragma once

#include "stopwatch/core/owners.cuh"

namespace stopwatch {

static __global__ void empty_kernel() {}

static __global__ void count_megahertz(double* mhz) {
  spin_for(1);  // Aligns the start with a timer tick. On some GPUs a tick is a whole microsecond.
  const std::uint64_t start_ns = gpu_now_ns();
  const long long start_cycles = clock64();
  spin_for(100);
  const auto cycles = static_cast<double>(clock64() - start_cycles);
  *mhz = 1e3 * cycles / static_cast<double>(gpu_now_ns() - start_ns);
}

// Measures the current SM clock frequency.
inline double gpu_clock_mhz() {
  const DeviceArray<double> mhz(1);
  count_megahertz<<<1, 1>>>(mhz.data());
  finish_launches();
  return mhz.to_host()[0];
}

}  // namespace stopwatch
