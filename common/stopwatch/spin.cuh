// GPU work of known length: the ruler that the lessons hold their clocks against.
#pragma once

#include "owners.cuh"

namespace stopwatch {

// The GPU's own wall clock. It keeps its pace when the multiprocessors change theirs.
__device__ inline std::uint64_t gpu_now_ns() {
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

__device__ inline void spin_for(double us) {
  const std::uint64_t start = gpu_now_ns();
  const auto ns = static_cast<std::uint64_t>(us * 1e3);
  while (gpu_now_ns() - start < ns) {
  }
}

// Runs for `us` microseconds on any card. It waits for nothing but time, so it cannot hang.
static __global__ void spin(double us) { spin_for(us); }

static __global__ void empty_kernel() {}

static __global__ void count_megahertz(double* mhz) {
  spin_for(1);  // Starts on a tick, which on some cards is a whole microsecond.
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
