// Step 2: several consecutive elements per thread. This is slower.
#pragma once

#include "1_naive.cuh"

// Each thread converts Count consecutive elements, so neighboring threads are Count elements apart.
template <std::size_t Count>
__global__ void convert_consecutive(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t block_start = blockIdx.x * block_threads * Count;
  for (std::size_t k = 0; k < Count; ++k) {
    const std::size_t i = block_start + threadIdx.x * Count + k;
    if (i < n) out[i] = in[i];
  }
}

template <std::size_t Count>
void launch_consecutive(const std::int8_t* in, float* out, std::size_t n) {
  convert_consecutive<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}
