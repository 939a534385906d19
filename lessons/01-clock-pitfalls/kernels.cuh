// Lesson 01's kernels. The kernel `spin`, which runs for a given time, is in timer.cuh.
#pragma once

#include "timer.cuh"

__global__ void write_indices(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

// Every block runs for `us` microseconds. The first block reports how many cycles that took.
__global__ void count_own_cycles(double us, long long* cycles) {
  const long long start = clock64();
  stopwatch::spin_for(us);
  if (blockIdx.x == 0 && threadIdx.x == 0) *cycles = clock64() - start;
}
