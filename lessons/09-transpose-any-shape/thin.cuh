// The kernels for matrices with one short side. A block takes all of that side, and as much of
// the long one as it can hold. Its threads are dealt out over that tile, whatever its shape.
#pragma once

#include "pieces.cuh"

namespace any_shape {

constexpr unsigned thin_threads = 512;
constexpr unsigned thin_floats = thin_threads * turns;  // What a block can hold.

// The GPU has no instruction that divides integers. This multiplies by 2^32 / value instead,
// which is exact while i x value is below 2^32. `value` is at least 2.
struct Divisor {
  explicit Divisor(unsigned by) : value(by), inverse(0xFFFFFFFF / by + 1) {}

  struct Parts {
    unsigned quotient, remainder;
  };
  [[nodiscard]] __device__ Parts split(unsigned i) const {
    const unsigned quotient = __umulhi(i, inverse);
    return {quotient, i - quotient * value};
  }

  unsigned value, inverse;
};

// Lesson 08's padding: rows of an odd length put a column in 32 different banks.
__host__ __device__ inline unsigned padded(unsigned length) { return length | 1; }
constexpr unsigned staged_floats = thin_floats / 2 * 3;  // Rows of 2 gain the most by it.

// Few columns: the block's input is one unbroken run. It writes a piece of each output row.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads) tall(Job job, Divisor cols, Divisor height) {
  __shared__ float staged[staged_floats];
  const Band band = band_at(blockIdx.x, height.value, sector, job.rows);
  const float* run = job.in + band.start * cols.value;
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
    float* piece = job.out + c * job.rows + band.start;
    const unsigned r = band.shifted(i, piece);
    if (r < band.count && c < cols.value) piece[r] = staged[r * padded(cols.value) + c];
  }
}

inline unsigned tall_height(std::size_t cols) {
  return (thin_floats / cols - sector) / sector * sector;
}

inline void launch_tall(const Job& job) {
  const unsigned height = tall_height(job.cols);
  tall<thin_threads><<<bands_in(job.rows, height, sector), thin_threads, 0, job.stream>>>(
      job, Divisor(job.cols), Divisor(height));
}

// Few rows: the block reads a piece of each. Its output is one unbroken run.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads) wide(Job job, Divisor rows, Divisor width) {
  __shared__ float staged[staged_floats];
  const std::size_t col = std::size_t{blockIdx.x} * width.value;
  const auto count = static_cast<unsigned>(min(job.cols - col, std::size_t{width.value}));

  float held[turns] = {};
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto [r, c] = width.split(turn * Threads + threadIdx.x);
    if (r < rows.value && c < count) held[turn] = load_with_line(job.in + r * job.cols + col + c);
  }
  // Spare turns go past the tile. With an `if` here, nvcc waits for one load before the others.
  for (unsigned turn = 0; turn < turns; ++turn) {
    const unsigned i = turn * Threads + threadIdx.x;
    const auto [r, c] = width.split(i);
    staged[r < rows.value ? c * padded(rows.value) + r : i + width.value] = held[turn];
  }
  __syncthreads();

  float* run = job.out + col * rows.value;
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
  wide<thin_threads><<<pieces_in(job.cols, width), thin_threads, 0, job.stream>>>(
      job, Divisor(job.rows), Divisor(width));
}

}  // namespace any_shape
