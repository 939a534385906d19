// Step 4: a kernel for tall matrices, which have few columns.
#pragma once

#include "tall_and_wide.cuh"

namespace any_shape {

// A tile has all the columns, so it is contiguous in the input. The block stores one segment of
// each output row, shifted to a sector boundary as in step 2.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    transpose_tall(const float* in, float* out, std::size_t rows, Divisor cols, Divisor height) {
  __shared__ float tile[shared_floats];
  const InputRows loaded = input_rows(blockIdx.x, height.value, sector_floats, rows);
  const float* from = in + loaded.first * cols.value;
  const unsigned last = loaded.count * cols.value - 1;

  // After the end of the tile, loading the last element again is faster than an `if`.
  float values[floats_per_thread];
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    values[k] = __ldg(from + min(k * Threads + threadIdx.x, last));
  }
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [r, c] = cols.divide(k * Threads + threadIdx.x);
    tile[r * padded(cols.value) + c] = values[k];
  }
  __syncthreads();

  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [c, i] = height.divide(k * Threads + threadIdx.x);
    float* to = out + c * rows + loaded.first;
    const unsigned r = loaded.extra + i - misalignment(to, sector_floats);
    if (r < loaded.count && c < cols.value) to[r] = tile[r * padded(cols.value) + c];
  }
}

inline unsigned tall_height(std::size_t cols) {
  return (block_floats / cols - sector_floats) / sector_floats * sector_floats;
}

inline void launch_tall(const Job& job) {
  const unsigned height = tall_height(job.cols);
  transpose_tall<block_threads>
      <<<count_tile_rows(job.rows, height, sector_floats), block_threads, 0, job.stream>>>(
          job.in, job.out, job.rows, Divisor(job.cols), Divisor(height));
}

}  // namespace any_shape
