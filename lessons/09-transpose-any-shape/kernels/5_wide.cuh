// Step 5: a kernel for wide matrices, which have few rows.
#pragma once

#include "tall_and_wide.cuh"

namespace any_shape {

// A tile has all the rows, so it is contiguous in the output.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    transpose_wide(const float* in, float* out, std::size_t cols, Divisor rows, Divisor width) {
  __shared__ float tile[with_padding(block_floats)];
  const std::size_t col = std::size_t{blockIdx.x} * width.value;
  const auto count = static_cast<unsigned>(min(cols - col, std::size_t{width.value}));

  float values[floats_per_thread] = {};
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [r, c] = width.divide(k * Threads + threadIdx.x);
    if (r < rows.value && c < count) values[k] = load_with_prefetch(in + r * cols + col + c);
  }
  // Unused values go to unused shared memory after the tile. If an `if` skipped them, the code from
  // nvcc would wait for one load to finish before it starts the others.
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const unsigned i = k * Threads + threadIdx.x;
    const auto [r, c] = width.divide(i);
    tile[r < rows.value ? c * padded(rows.value) + r : i + width.value] = values[k];
  }
  __syncthreads();

  float* to = out + col * rows.value;
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    // The index is rotated, so that each warp's store starts on a cache line even if `to` does not.
    const unsigned i = (k * Threads + threadIdx.x - misalignment(to, line_floats)) % block_floats;
    const auto [c, r] = rows.divide(i);
    if (c < count) to[i] = tile[c * padded(rows.value) + r];
  }
}

inline unsigned wide_width(std::size_t rows) {
  return block_floats / rows / sector_floats * sector_floats;
}

inline void launch_wide(const Job& job) {
  const unsigned width = wide_width(job.rows);
  transpose_wide<block_threads><<<ceil_div(job.cols, width), block_threads, 0, job.stream>>>(
      job.in, job.out, job.cols, Divisor(job.rows), Divisor(width));
}

}  // namespace any_shape
