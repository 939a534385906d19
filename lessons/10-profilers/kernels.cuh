// Histogram equalization, which increases the contrast of a gray image. It counts the pixels at
// each gray level, builds a lookup table of new levels, and applies the table to every pixel.
#pragma once

#include "timer.cuh"

using Pixel = std::uint8_t;
using Count = unsigned long long;
constexpr unsigned levels = 256;  // Also the number of threads per block.

// One thread per pixel. All threads of the grid add to the same 256 counters in global memory.
__global__ void count_globally(const Pixel* image, std::size_t n, Count* counts) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[image[i]], 1);
}

inline void launch_count_globally(const Pixel* image, std::size_t n, Count* counts) {
  count_globally<<<stopwatch::blocks_for(n, levels), levels>>>(image, n, counts);
}

constexpr std::size_t pixels_per_block = 64 * levels;

// Each block of 256 threads counts in its shared memory, and then adds its totals to `counts`.
__global__ void count_in_shared(const Pixel* image, std::size_t n, Count* counts) {
  __shared__ unsigned block_counts[levels];
  block_counts[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t k = threadIdx.x; k < pixels_per_block; k += levels) {
    const std::size_t i = blockIdx.x * pixels_per_block + k;
    if (i < n) atomicAdd(&block_counts[image[i]], 1);
  }
  __syncthreads();
  if (block_counts[threadIdx.x] != 0) atomicAdd(&counts[threadIdx.x], block_counts[threadIdx.x]);
}

inline void launch_count_in_shared(const Pixel* image, std::size_t n, Count* counts) {
  count_in_shared<<<stopwatch::blocks_for(n, pixels_per_block), levels>>>(image, n, counts);
}

// The new value of a level is 255 times the fraction of pixels at this level or below.
__global__ void build_table(const Count* counts, std::size_t n, Pixel* table) {
  Count at_or_below = 0;
  for (unsigned level = 0; level <= threadIdx.x; ++level) at_or_below += counts[level];
  table[threadIdx.x] = static_cast<Pixel>(255 * at_or_below / n);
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
