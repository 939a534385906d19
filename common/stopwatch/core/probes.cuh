// Two probes of the GPU: a kernel that does nothing, and one that measures the SM clock.
#pragma once

#include "stopwatch/core/owners.cuh"

namespace stopwatch {

static __global__ void empty_kernel() {}

static __global__ void count_megahertz(double* mhz) {
  spin_for(1);  // Starts on a tick, which on some GPUs is a whole microsecond.
  const std::uint64_t start_ns = gpu_now_ns();
  const long long start_cycles = clock64();
  spin_for(100);
  const auto cycles = static_cast<double>(clock64() - start_cycles);
  *mhz = 1e3 * cycles / static_cast<double>(gpu_now_ns() - start_ns);
}

// The multiprocessors' clock at this moment.
inline double gpu_clock_mhz() {
  const DeviceArray<double> mhz(1);
  count_megahertz<<<1, 1>>>(mhz.data());
  finish_launches();
  return mhz.to_host()[0];
}

}  // namespace stopwatch
