// Stretches a gray image's contrast: count the pixels at each level, build a table that spreads
// the levels out, and apply it.
#pragma once

#include "timer.cuh"

using Pixel = std::uint8_t;
using Count = unsigned long long;
constexpr unsigned levels = 256;  // Also the threads in each block.

// Every thread on the GPU queues for the same few counters.
__global__ void count_globally(const Pixel* image, std::size_t n, Count* counts) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[image[i]], 1);
}

inline void launch_count_globally(const Pixel* image, std::size_t n, Count* counts) {
  count_globally<<<stopwatch::blocks_for(n, levels), levels>>>(image, n, counts);
}

constexpr std::size_t pixels_per_block = 64 * levels;

// Each block counts in its own shared memory, and goes to the global counters once, at the end.
__global__ void count_in_shared(const Pixel* image, std::size_t n, Count* counts) {
  __shared__ unsigned own[levels];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t k = threadIdx.x; k < pixels_per_block; k += levels) {
    const std::size_t i = blockIdx.x * pixels_per_block + k;
    if (i < n) atomicAdd(&own[image[i]], 1);
  }
  __syncthreads();
  if (own[threadIdx.x] != 0) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

inline void launch_count_in_shared(const Pixel* image, std::size_t n, Count* counts) {
  count_in_shared<<<stopwatch::blocks_for(n, pixels_per_block), levels>>>(image, n, counts);
}

// A level's new value is the share of the pixels that are no brighter, out of 255.
__global__ void build_table(const Count* counts, std::size_t n, Pixel* table) {
  Count no_brighter = 0;
  for (unsigned level = 0; level <= threadIdx.x; ++level) no_brighter += counts[level];
  table[threadIdx.x] = static_cast<Pixel>(255 * no_brighter / n);
}

inline void launch_build_table(const Count* counts, std::size_t n, Pixel* table) {
  build_table<<<1, levels>>>(counts, n, table);
}

__global__ void apply_table(const Pixel* image, std::size_t n, const Pixel* table, Pixel* result) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) result[i] = table[image[i]];
}

inline void launch_apply_table(const Pixel* image, std::size_t n, const Pixel* table,
                               Pixel* result) {
  apply_table<<<stopwatch::blocks_for(n, levels), levels>>>(image, n, table, result);
}
