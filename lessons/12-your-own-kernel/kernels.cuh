// The kernel of example.cu and experiments/saxpy.cuh. If you replace it, update both files.
#pragma once

#include <cstddef>

__global__ void saxpy(float a, const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
