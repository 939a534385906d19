// Step 5: a tile that fits a matrix with few rows.
#pragma once

#include "thin.cuh"

namespace any_shape {

// Few rows: the block reads a piece of each. Its output is one unbroken run.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads)
    transpose_wide(const float* in, float* out, std::size_t cols, Divisor rows, Divisor width) {
  __shared__ float staged[staged_floats];
  const std::size_t col = std::size_t{blockIdx.x} * width.value;
  const auto count = static_cast<unsigned>(min(cols - col, std::size_t{width.value}));

  float held[turns] = {};
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = width.split(turn * Threads + threadIdx.x);
    if (r < rows.value && c < count) held[turn] = load_with_line(in + r * cols + col + c);
  }
  // Spare turns go past the tile. With an `if` here, nvcc waits for one load before the others.
  for (unsigned turn = 0; turn < turns; ++turn) {
    const unsigned i = turn * Threads + threadIdx.x;
    const auto [r, c] = width.split(i);
    staged[r < rows.value ? c * padded(rows.value) + r : i + width.value] = held[turn];
  }
  __syncthreads();

  float* run = out + col * rows.value;
  for (unsigned turn = 0; turn < turns; ++turn) {
    // Rotated, so that each warp's store starts on a line wherever the run does.
    const unsigned i = (turn * Threads + threadIdx.x - floats_past(run, line)) % thin_floats;
    const auto [c, r] = rows.split(i);
    if (c < count) run[i] = staged[c * padded(rows.value) + r];
  }
}

inline unsigned wide_width(std::size_t rows) { return thin_floats / rows / sector * sector; }

inline void launch_wide(const Job& job) {
  const unsigned width = wide_width(job.rows);
  transpose_wide<thin_threads><<<pieces_in(job.cols, width), thin_threads, 0, job.stream>>>(
      job.in, job.out, job.cols, Divisor(job.rows), Divisor(width));
}

}  // namespace any_shape
