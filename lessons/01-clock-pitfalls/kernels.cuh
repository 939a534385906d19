// Lesson 01's kernels. The one of known length, stopwatch::spin, is shared with later lessons.
#pragma once

#include "stopwatch.cuh"

__global__ void write_indices(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

// Every block works for `us`. The first reports the cycles that its multiprocessor counted.
__global__ void count_own_cycles(double us, long long* cycles) {
  const long long start = clock64();
  stopwatch::spin_for(us);
  if (blockIdx.x == 0 && threadIdx.x == 0) *cycles = clock64() - start;
}

// Launches `waves` times as many blocks as the card can hold at once.
inline void launch_waves(int waves, double us, long long* cycles) {
  constexpr int threads = 256;
  int blocks_each = 0;
  CUDA_CHECK(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count_own_cycles, threads, 0));
  const int wave = blocks_each * stopwatch::device_attribute(cudaDevAttrMultiProcessorCount);
  count_own_cycles<<<waves * wave, threads>>>(us, cycles);
  CUDA_CHECK(cudaGetLastError());
}
