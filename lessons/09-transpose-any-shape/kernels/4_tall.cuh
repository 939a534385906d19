// Step 4: a kernel for tall matrices, which have few columns.
#pragma once

#include "tall_and_wide.cuh"

namespace any_shape {

// A tile has all the columns, so it is contiguous in the input. The block stores one segment of
// each output row. With ExtraRows = 8, it shifts the segment to a sector boundary, as in step 2.
template <unsigned ExtraRows>
__global__ void __launch_bounds__(block_threads)
    transpose_tall(const float* in, float* out, std::size_t rows, Divisor cols, Divisor height) {
  __shared__ float tile[with_padding(block_floats)];
  const InputRows loaded = input_rows(blockIdx.x, height.value, ExtraRows, rows);
  const float* from = in + loaded.first * cols.value;
  const unsigned last = loaded.count * cols.value - 1;

  // After the end of the tile, loading the last element again is faster than an `if`.
  float values[floats_per_thread];
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    values[k] = __ldg(from + min(k * block_threads + threadIdx.x, last));
  }
  __syncwarp();  // Without this, nvcc may wait for the first loads before it starts the last ones.
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [r, c] = cols.divide(k * block_threads + threadIdx.x);
    tile[r * padded(cols.value) + c] = values[k];
  }
  __syncthreads();

  for (unsigned k = 0; k < floats_per_thread; ++k) {
    const auto [c, i] = height.divide(k * block_threads + threadIdx.x);
    float* to = out + c * rows + loaded.first;
    const unsigned shift = ExtraRows == 0 ? 0 : misalignment(to, sector_floats);
    const unsigned r = loaded.extra + i - shift;
    if (r < loaded.count && c < cols.value) to[r] = tile[r * padded(cols.value) + c];
  }
}

// Without a shift, a height that is a multiple of 32 lets each warp store a whole cache line.
inline unsigned tall_height(std::size_t cols, bool aligned) {
  const unsigned rows = block_floats / cols;
  return aligned ? rows - rows % line_floats : rows - rows % sector_floats - sector_floats;
}

template <unsigned ExtraRows>
void launch_tall_tiles(const Job& job) {
  const unsigned height = tall_height(job.cols, ExtraRows == 0);
  transpose_tall<ExtraRows>
      <<<count_tile_rows(job.rows, height, ExtraRows), block_threads, 0, job.stream>>>(
          job.in, job.out, job.rows, Divisor(job.cols), Divisor(height));
}

inline void launch_tall(const Job& job) {
  output_rows_aligned(job) ? launch_tall_tiles<0>(job) : launch_tall_tiles<sector_floats>(job);
}

}  // namespace any_shape
