// Exercise 08: compute running sums along every row, with coalesced accesses.
// The lesson's README.md describes the task.
#include <cstddef>

#include "timer.cuh"

namespace exercise {

// Each sum depends on the previous sum, so one thread processes a whole row.
__global__ void sum_rows(const int* in, int* out, std::size_t rows, std::size_t cols) {
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int sum = 0;
  for (std::size_t col = 0; col < cols; ++col) {
    sum += in[row * cols + col];
    out[row * cols + col] = sum;
  }
}

// out[row][col] = in[row][0] + ... + in[row][col], for row-major matrices with many rows.
void running_sums(const int* in, int* out, std::size_t rows, std::size_t cols) {
  sum_rows<<<stopwatch::blocks_for(rows, 128), 128>>>(in, out, rows, cols);
}

}  // namespace exercise
