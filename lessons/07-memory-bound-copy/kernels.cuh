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

// The wide kernel for any pointers. The first `head` elements bring `out` to a boundary; they and
// the last few go one at a time. If `in` is then off its own boundary, its loads stay narrow.
template <bool InputAligned>
__global__ void tuned(const std::int8_t* in, float* out, std::size_t n, std::size_t head) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t i = head + 4 * thread;
  if (i + 4 <= n) {
    const char4 four = InputAligned ? *reinterpret_cast<const char4*>(in + i)
                                    : make_char4(in[i], in[i + 1], in[i + 2], in[i + 3]);
    *reinterpret_cast<float4*>(out + i) = to_floats(four);
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
  if (thread < head) out[thread] = in[thread];
}

inline void launch_tuned(const std::int8_t* in, float* out, std::size_t n) {
  if (n == 0) return;
  // 16 bytes would make the stores legal. 128 also keeps each warp's on whole cache lines.
  const std::size_t bytes_to_boundary = (128 - reinterpret_cast<std::uintptr_t>(out) % 128) % 128;
  const std::size_t head = std::min(n, bytes_to_boundary / sizeof(float));
  if (reinterpret_cast<std::uintptr_t>(in + head) % 4 == 0) {
    tuned<true><<<blocks_for(n, 4 * block_threads), block_threads>>>(in, out, n, head);
  } else {
    tuned<false><<<blocks_for(n, 4 * block_threads), block_threads>>>(in, out, n, head);
  }
}

void launch_cub(const std::int8_t* in, float* out, std::size_t n);  // In with_cub.cu.

struct Variant {
  std::string name;
  void (*launch)(const std::int8_t* in, float* out, std::size_t n);
};

// The lesson times, and its check tests, every variant in this list. Add your own.
inline const std::vector<Variant> variants = {{"blocks of 1024", launch_one_per_thread<1024>},
                                              {"blocks of 256", launch_one_per_thread<256>},
                                              {"blocks of 128", launch_one_per_thread<128>},
                                              {"16 in a row", launch_in_a_row<16>},
                                              {"128 in a row", launch_in_a_row<128>},
                                              {"16 interleaved", launch_interleaved<16>},
                                              {"128 interleaved", launch_interleaved<128>},
                                              {"16 loads first", launch_loads_first<16>},
                                              {"wide", launch_wide},
                                              {"tuned", launch_tuned},
                                              {"cub", launch_cub}};
