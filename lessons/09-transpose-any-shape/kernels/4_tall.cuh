// Step 4: a tile that fits a matrix with few columns.
#pragma once

#include "thin.cuh"

namespace any_shape {

// Few columns: the block's input is one unbroken run. It writes a piece of each output row.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    transpose_tall(const float* in, float* out, std::size_t rows, Divisor cols, Divisor height) {
  __shared__ float staged[staged_floats];
  const Band band = band_at(blockIdx.x, height.value, sector, rows);
  const float* run = in + band.start * cols.value;
  const unsigned last = band.count * cols.value - 1;

  float held[turns];  // Past the end, loading the last element again is cheaper than a test.
  for (unsigned turn = 0; turn < turns; ++turn) {
    held[turn] = __ldg(run + min(turn * Threads + threadIdx.x, last));
  }
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = cols.split(turn * Threads + threadIdx.x);
    staged[r * padded(cols.value) + c] = held[turn];
  }
  __syncthreads();

  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [c, i] = height.split(turn * Threads + threadIdx.x);
    float* piece = out + c * rows + band.start;
    const unsigned r = band.shifted(i, piece);
    if (r < band.count && c < cols.value) piece[r] = staged[r * padded(cols.value) + c];
  }
}

inline unsigned tall_height(std::size_t cols) {
  return (thin_floats / cols - sector) / sector * sector;
}

inline void launch_tall(const Job& job) {
  const unsigned height = tall_height(job.cols);
  transpose_tall<thin_threads><<<bands_in(job.rows, height, sector), thin_threads, 0, job.stream>>>(
      job.in, job.out, job.rows, Divisor(job.cols), Divisor(height));
}

}  // namespace any_shape
