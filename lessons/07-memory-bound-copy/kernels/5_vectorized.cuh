// Step 5: vectorized loads and stores.
#pragma once

#include "1_naive.cuh"

__device__ inline float4 to_floats(char4 c) { return make_float4(c.x, c.y, c.z, c.w); }

// Four elements per load and per store. `in` must be aligned to 4 bytes, and `out` to 16 bytes.
__global__ void convert_vectorized(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    *reinterpret_cast<float4*>(out + i) = to_floats(*reinterpret_cast<const char4*>(in + i));
  } else {  // The tail: fewer than four elements are left.
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
}

inline void launch_vectorized(const std::int8_t* in, float* out, std::size_t n) {
  convert_vectorized<<<blocks_for(n, 4 * block_threads), block_threads>>>(in, out, n);
}
