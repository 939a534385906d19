// Step 3: several elements per thread, interleaved with those of the other threads.
#pragma once

#include "1_naive.cuh"

// Count elements per thread. Neighboring threads access neighboring elements, which is coalesced.
template <std::size_t Count>
__global__ void convert_interleaved(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t block_start = blockIdx.x * block_threads * Count;
  for (std::size_t k = 0; k < Count; ++k) {
    const std::size_t i = block_start + k * block_threads + threadIdx.x;
    if (i < n) out[i] = in[i];
  }
}

template <std::size_t Count>
void launch_interleaved(const std::int8_t* in, float* out, std::size_t n) {
  convert_interleaved<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}
