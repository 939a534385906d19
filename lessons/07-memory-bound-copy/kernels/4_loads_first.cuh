// Step 4: more loads in flight at the same time.
#pragma once

#include "1_naive.cuh"

// Like the interleaved kernel, but a thread starts all Count loads before its first store.
// The outer loop is a grid-stride loop, so a grid of any size covers all the data.
template <std::size_t Count>
__global__ void convert_loads_first(const std::int8_t* in, float* out, std::size_t n) {
  constexpr std::size_t per_block = block_threads * Count;
  for (std::size_t i = blockIdx.x * per_block + threadIdx.x; i < n; i += gridDim.x * per_block) {
    std::int8_t loaded[Count] = {};
    for (std::size_t k = 0; k < Count; ++k) {
      if (i + k * block_threads < n) loaded[k] = in[i + k * block_threads];
    }
    for (std::size_t k = 0; k < Count; ++k) {
      if (i + k * block_threads < n) out[i + k * block_threads] = loaded[k];
    }
  }
}

template <std::size_t Count>
void launch_loads_first(const std::int8_t* in, float* out, std::size_t n) {
  convert_loads_first<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}
