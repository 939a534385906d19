// Signed chars to floats, one idea a step.
#pragma once

#include <algorithm>

#include "stopwatch.cuh"

using stopwatch::blocks_for;

// The kernel that everybody writes first. A warp's load fetches just 32 bytes.
__global__ void one_per_thread(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

template <int Threads>
void launch_one_per_thread(const std::int8_t* in, float* out, std::size_t n) {
  one_per_thread<<<blocks_for(n, Threads), Threads>>>(in, out, n);
}

constexpr std::size_t block_threads = 256;

// "More work a thread", taken literally. Neighbouring threads are now Count elements apart.
template <std::size_t Count>
__global__ void in_a_row(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t block_start = blockIdx.x * block_threads * Count;
  for (std::size_t k = 0; k < Count; ++k) {
    const std::size_t i = block_start + threadIdx.x * Count + k;
    if (i < n) out[i] = in[i];
  }
}

template <std::size_t Count>
void launch_in_a_row(const std::int8_t* in, float* out, std::size_t n) {
  in_a_row<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}

// The same work a thread, dealt out like cards, so that neighbours stay on neighbours.
template <std::size_t Count>
__global__ void interleaved(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t block_start = blockIdx.x * block_threads * Count;
  for (std::size_t k = 0; k < Count; ++k) {
    const std::size_t i = block_start + k * block_threads + threadIdx.x;
    if (i < n) out[i] = in[i];
  }
}

template <std::size_t Count>
void launch_interleaved(const std::int8_t* in, float* out, std::size_t n) {
  interleaved<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}

// Interleaved, with every load issued before the first store, so that Count loads travel at once.
// If the grid is too small for the data, it strides over it.
template <std::size_t Count>
__global__ void loads_first(const std::int8_t* in, float* out, std::size_t n) {
  constexpr std::size_t per_block = block_threads * Count;
  for (std::size_t i = blockIdx.x * per_block + threadIdx.x; i < n; i += gridDim.x * per_block) {
    std::int8_t held[Count] = {};
    for (std::size_t k = 0; k < Count; ++k) {
      if (i + k * block_threads < n) held[k] = in[i + k * block_threads];
    }
    for (std::size_t k = 0; k < Count; ++k) {
      if (i + k * block_threads < n) out[i + k * block_threads] = held[k];
    }
  }
}

template <std::size_t Count>
void launch_loads_first(const std::int8_t* in, float* out, std::size_t n) {
  loads_first<Count><<<blocks_for(n, block_threads * Count), block_threads>>>(in, out, n);
}

__device__ inline float4 to_floats(char4 c) { return make_float4(c.x, c.y, c.z, c.w); }

// Four elements in one load and one store. `in` must lie on 4 bytes and `out` on 16.
__global__ void wide(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    *reinterpret_cast<float4*>(out + i) = to_floats(*reinterpret_cast<const char4*>(in + i));
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
}

inline void launch_wide(const std::int8_t* in, float* out, std::size_t n) {
  wide<<<blocks_for(n, 4 * block_threads), block_threads>>>(in, out, n);
}
