// A kernel with enough arithmetic to overlap with a transfer.
#pragma once

#include "timer.cuh"

// One step of a random number generator: x becomes times * x + plus, modulo 2^32.
struct Step {
  std::uint32_t times = 1'664'525;
  std::uint32_t plus = 1'013'904'223;
  std::uint32_t operator()(std::uint32_t x) const { return times * x + plus; }
};

// Enough steps for the kernel to take about as long as a copy, so that there is something to hide.
constexpr int steps = 1000;

__global__ void advance(std::uint32_t* data, std::size_t n, std::uint32_t times,
                        std::uint32_t plus) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  std::uint32_t x = data[i];
  for (int k = 0; k < steps; ++k) x = times * x + plus;
  data[i] = x;
}

inline void launch_advance(std::uint32_t* data, std::size_t n, cudaStream_t stream) {
  const Step step;
  advance<<<stopwatch::blocks_for(n, 256), 256, 0, stream>>>(data, n, step.times, step.plus);
}

// All the steps folded into one, which lets the host verify a large result quickly.
inline Step all_steps() {
  const Step one;
  Step all{1, 0};
  for (int k = 0; k < steps; ++k) all = {one.times * all.times, one(all.plus)};
  return all;
}
