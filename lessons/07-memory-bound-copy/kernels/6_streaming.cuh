// Step 6: cache hints.
#pragma once

#include "5_vectorized.cuh"

// The vectorized kernel, with a hint that the data is used only once. Caches evict such data first.
__global__ void convert_streaming(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    const char4 four = __ldcs(reinterpret_cast<const char4*>(in + i));
    __stcs(reinterpret_cast<float4*>(out + i), to_floats(four));
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
}

inline void launch_streaming(const std::int8_t* in, float* out, std::size_t n) {
  convert_streaming<<<blocks_for(n, 4 * block_threads), block_threads>>>(in, out, n);
}
