// Exercise 17: use register tiling to find the cheapest trips.
// The lesson's README.md describes the task.
#include <cmath>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr unsigned tile = 16;  // The rows and columns of results per block.

// A flight outside the matrix has an infinite price, so it is never the cheapest.
__device__ float price_at(const float* prices, std::size_t n, std::size_t from, std::size_t to) {
  return from < n && to < n ? prices[from * n + to] : INFINITY;
}

__global__ void find_cheapest(const float* prices, float* out, std::size_t n) {
  __shared__ float first_flights[tile][tile], second_flights[tile][tile];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
  float best = INFINITY;
  for (std::size_t first = 0; first < n; first += tile) {
    first_flights[y][x] = price_at(prices, n, row, first + x);
    second_flights[y][x] = price_at(prices, n, first + y, col);
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) {
      best = fminf(best, first_flights[y][k] + second_flights[k][x]);
    }
    __syncthreads();
  }
  if (row < n && col < n) out[row * n + col] = best;
}

// out[i][j] = the smallest prices[i][k] + prices[k][j] of all k. Both matrices are n x n.
void cheapest_trips(const float* prices, float* out, std::size_t n) {
  const unsigned tiles = stopwatch::blocks_for(n, tile);
  find_cheapest<<<dim3(tiles, tiles), dim3(tile, tile)>>>(prices, out, n);
}

}  // namespace exercise
