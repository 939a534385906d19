// A kernel with enough arithmetic to overlap with a transfer.
#pragma once

#include "timer.cuh"

// One step of a random number generator: x becomes multiplier * x + increment, modulo 2^32.
struct Step {
  std::uint32_t multiplier = 1'664'525;
  std::uint32_t increment = 1'013'904'223;
  std::uint32_t operator()(std::uint32_t x) const { return multiplier * x + increment; }
};

// With this many steps, the kernel takes about as long as a transfer, so overlapping them helps.
constexpr int steps = 1000;

__global__ void advance(std::uint32_t* data, std::size_t n, std::uint32_t multiplier,
                        std::uint32_t increment) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  std::uint32_t x = data[i];
  for (int k = 0; k < steps; ++k) x = multiplier * x + increment;
  data[i] = x;
}

inline void launch_advance(std::uint32_t* data, std::size_t n, cudaStream_t stream) {
  const Step step;
  advance<<<stopwatch::blocks_for(n, 256), 256, 0, stream>>>(data, n, step.multiplier,
                                                             step.increment);
}

// Combines all the steps into one, so that the host can verify a large result quickly.
inline Step all_steps() {
  const Step one;
  Step all{1, 0};
  for (int k = 0; k < steps; ++k) all = {one.multiplier * all.multiplier, one(all.increment)};
  return all;
}
