// Exercise 11: bring a filter nearer to its roof. The task is on the lesson's page.
#include <algorithm>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr int taps = 128;

// As a kernel's argument, the weights cost no loads.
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

// out[i] = the sum of weights[k] * in[i + k], for n values of i. `in` has n + taps - 1 floats. It
// and `out` are as cudaMalloc aligns them. `weights` is in the host's memory.
void filter(const float* in, const float* weights, float* out, std::size_t n) {
  Weights by_value;
  std::copy_n(weights, taps, by_value.at);
  convolve<<<stopwatch::blocks_for(n, 256), 256>>>(in, by_value, out, n);
}

}  // namespace exercise
