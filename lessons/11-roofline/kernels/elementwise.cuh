// Elementwise kernels. Each thread handles four elements with a vectorized load, as in lesson 07,
// so the pointers must be aligned to 16 bytes. Pointers from cudaMalloc always are.
#pragma once

#include <cmath>

#include "timer.cuh"

constexpr unsigned block_threads = 256;

// The index of the first of this thread's four elements.
__device__ inline std::size_t first_of_four() {
  return 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
}

inline unsigned blocks_of_fours(std::size_t n) {
  return stopwatch::blocks_for(n, 4 * block_threads);
}

// One fused multiply-add. It is one instruction, and counts as 2 FLOP.
__host__ __device__ inline float step(float x) { return fmaf(x, 0.999F, 0.002F); }

// Moves 8 bytes per element for any value of `steps`. Each step depends on the previous one, so
// the loop alternates between four independent elements to keep the GPU busy.
__global__ void with_steps(const float* in, float* out, std::size_t n, int steps) {
  const std::size_t i = first_of_four();
  if (i + 4 <= n) {
    float4 x = *reinterpret_cast<const float4*>(in + i);
#pragma unroll 32  // Without unrolling, many of the instructions would only count the steps.
    for (int s = 0; s < steps; ++s) x = make_float4(step(x.x), step(x.y), step(x.z), step(x.w));
    *reinterpret_cast<float4*>(out + i) = x;
    return;
  }
  for (std::size_t k = i; k < n; ++k) {  // The last elements, if n is not a multiple of four.
    float x = in[k];
    for (int s = 0; s < steps; ++s) x = step(x);
    out[k] = x;
  }
}

inline void launch_with_steps(const float* in, float* out, std::size_t n, int steps) {
  with_steps<<<blocks_of_fours(n), block_threads>>>(in, out, n, steps);
}

__global__ void add(const float* a, const float* b, float* out, std::size_t n) {
  const std::size_t i = first_of_four();
  if (i + 4 <= n) {
    const float4 x = *reinterpret_cast<const float4*>(a + i);
    const float4 y = *reinterpret_cast<const float4*>(b + i);
    *reinterpret_cast<float4*>(out + i) = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = a[k] + b[k];
  }
}

inline void launch_add(const float* a, const float* b, float* out, std::size_t n) {
  add<<<blocks_of_fours(n), block_threads>>>(a, b, out, n);
}
