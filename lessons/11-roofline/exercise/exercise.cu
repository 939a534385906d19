// Exercise 11: bring a filter closer to the roofline.
// The lesson's README.md describes the task.
#include <algorithm>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr int taps = 128;

// Kernel arguments are in constant memory, so the weights need no loads from global memory.
struct Weights {
  float at[taps];
};

__global__ void convolve(const float* in, Weights weights, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
#pragma unroll
  for (int k = 0; k < taps; ++k) sum += weights.at[k] * in[i + k];
  out[i] = sum;
}

// out[i] = the sum of weights[k] * in[i + k], for n values of i. `in` has n + taps - 1 floats. `in`
// and `out` were allocated by cudaMalloc, so they are aligned. `weights` is in host memory.
void filter(const float* in, const float* weights, float* out, std::size_t n) {
  Weights by_value;
  std::copy_n(weights, taps, by_value.at);
  convolve<<<stopwatch::blocks_for(n, 256), 256>>>(in, by_value, out, n);
}

}  // namespace exercise
