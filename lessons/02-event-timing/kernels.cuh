// A kernel that adds two vectors.
#pragma once

#include "timer.cuh"

__global__ void add(const int* a, const int* b, int* sum, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// For 10,000 elements, this launches 100 blocks of 100 threads.
inline void launch_add(const int* a, const int* b, int* sum, std::size_t n) {
  constexpr int threads = 100;
  add<<<stopwatch::blocks_for(n, threads), threads>>>(a, b, sum, n);
  CUDA_CHECK(cudaGetLastError());
}
