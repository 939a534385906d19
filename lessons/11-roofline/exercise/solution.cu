// One solution to exercise 11.
#include <algorithm>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

constexpr int taps = 128;

// Kernel arguments are in constant memory, so the weights need no loads from global memory.
struct Weights {
  float at[taps];
};

// The outputs per thread. Their inputs overlap, so each loaded value is used for all of them.
constexpr int outputs = 4;

__global__ void convolve(const float* in, Weights weights, float* out, std::size_t n) {
  const std::size_t first = outputs * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (first + outputs >= n) {  // The last thread's vectorized loads would pass the end.
    for (std::size_t i = first; i < n; ++i) {
      out[i] = 0;
      for (int k = 0; k < taps; ++k) out[i] += weights.at[k] * in[i + k];
    }
    return;
  }
  float sums[outputs] = {};
#pragma unroll  // Every index becomes a constant, so `sums` is in registers and no `if` remains.
  for (int j = 0; j < outputs + taps; j += 4) {
    const float4 four = *reinterpret_cast<const float4*>(in + first + j);
    const float x[] = {four.x, four.y, four.z, four.w};
    for (int m = 0; m < 4; ++m) {
      for (int o = 0; o < outputs; ++o) {
        if (const int k = j + m - o; k >= 0 && k < taps) sums[o] += weights.at[k] * x[m];
      }
    }
  }
  *reinterpret_cast<float4*>(out + first) = make_float4(sums[0], sums[1], sums[2], sums[3]);
}

// out[i] = the sum of weights[k] * in[i + k], for n values of i. `in` has n + taps - 1 floats. `in`
// and `out` were allocated by cudaMalloc, so they are aligned. `weights` is in host memory.
void filter(const float* in, const float* weights, float* out, std::size_t n) {
  Weights by_value;
  std::copy_n(weights, taps, by_value.at);
  convolve<<<stopwatch::blocks_for(n, 256 * outputs), 256>>>(in, by_value, out, n);
}

}  // namespace exercise
