// One solution to exercise 17.
#include <cmath>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr unsigned side = 16;       // A block has 16 x 16 threads, and a slice has 16 values of k.
constexpr unsigned per_thread = 4;  // The rows and columns of results per thread.
constexpr unsigned tile = side * per_thread;  // The rows and columns of results per block.

// A flight outside the matrix has an infinite price, so it is never the cheapest.
__device__ float price_at(const float* prices, std::size_t n, std::size_t from, std::size_t to) {
  return from < n && to < n ? prices[from * n + to] : INFINITY;
}

// A thread's rows and columns are 16 apart, so consecutive threads access consecutive floats.
__global__ void find_cheapest(const float* prices, float* out, std::size_t n) {
  __shared__ float first_flights[tile][side], second_flights[side][tile];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
  float best[per_thread][per_thread];
  for (auto& one_row : best) {
    for (float& price : one_row) price = INFINITY;
  }
  for (std::size_t first = 0; first < n; first += side) {
    for (unsigned offset = 0; offset < tile; offset += side) {
      first_flights[y + offset][x] = price_at(prices, n, row + offset, first + x);
      second_flights[y][x + offset] = price_at(prices, n, first + y, col + offset);
    }
    __syncthreads();
    for (unsigned k = 0; k < side; ++k) {
      float a[per_thread], b[per_thread];  // These 8 loads serve 16 results.
      for (unsigned i = 0; i < per_thread; ++i) a[i] = first_flights[y + i * side][k];
      for (unsigned j = 0; j < per_thread; ++j) b[j] = second_flights[k][x + j * side];
      for (unsigned i = 0; i < per_thread; ++i) {
        for (unsigned j = 0; j < per_thread; ++j) best[i][j] = fminf(best[i][j], a[i] + b[j]);
      }
    }
    __syncthreads();
  }
  for (std::size_t i = 0; i < per_thread; ++i) {
    for (std::size_t j = 0; j < per_thread; ++j) {
      const std::size_t from = row + i * side, to = col + j * side;
      if (from < n && to < n) out[from * n + to] = best[i][j];
    }
  }
}

// out[i][j] = the smallest prices[i][k] + prices[k][j] of all k. Both matrices are n x n.
void cheapest_trips(const float* prices, float* out, std::size_t n) {
  const unsigned tiles = stopwatch::blocks_for(n, tile);
  find_cheapest<<<dim3(tiles, tiles), dim3(side, side)>>>(prices, out, n);
}

}  // namespace exercise
