// Step 3: each warp adds its values with shuffles. This needs one __syncthreads() instead of nine.
#pragma once

#include "1_atomic.cuh"

// listing: shuffles
constexpr unsigned all_lanes = 0xFFFFFFFF;  // One bit for each thread of a warp.

// Lane 0 gets the sum of the warp's 32 values.
__device__ inline float warp_sum(float value) {
  for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(all_lanes, value, half);
  return value;
}

// Thread 0 gets the sum of the block's values. All `threads` threads of the block must call this.
template <unsigned threads>
__device__ float block_sum(float value) {
  __shared__ float warp_sums[threads / 32];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp < threads / 32; ++warp) value += warp_sums[warp];
  }
  return value;
}
// end of listing

__global__ void sum_shuffles(const float* in, std::size_t n, float* sum) {
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  const float of_block = block_sum<block_threads>(i < n ? in[i] : 0);
  if (threadIdx.x == 0) atomicAdd(sum, of_block);
}

inline void launch_shuffles(const float* in, std::size_t n, float* sum) {
  CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
  sum_shuffles<<<blocks_for_sum(n), block_threads>>>(in, n, sum);
}
