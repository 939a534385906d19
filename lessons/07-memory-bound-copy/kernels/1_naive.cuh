// Step 1: signed chars to floats, one element per thread.
#pragma once

#include "timer.cuh"

using stopwatch::blocks_for;

constexpr std::size_t block_threads = 256;

// One element per thread. The accesses are coalesced, but a warp loads only 32 bytes.
__global__ void convert_naive(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

template <int Threads>
void launch_naive(const std::int8_t* in, float* out, std::size_t n) {
  convert_naive<<<blocks_for(n, Threads), Threads>>>(in, out, n);
}
