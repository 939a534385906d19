// The sum of two vectors.
#pragma once

#include "stopwatch.cuh"

__global__ void add(const int* a, const int* b, int* sum, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// 10,000 elements make 100 blocks of 100 threads.
inline void launch_add(const int* a, const int* b, int* sum, std::size_t n) {
  constexpr int threads = 100;
  add<<<stopwatch::blocks_for(n, threads), threads>>>(a, b, sum, n);
  CUDA_CHECK(cudaGetLastError());
}

// Random vectors, in 16 bits so that no sum overflows.
inline std::vector<int> random_vector(std::size_t n, std::uint64_t seed) {
  std::vector<int> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = stopwatch::Random<std::int16_t>{seed}(i);
  return values;
}
