// One solution to exercise 10.
#include <algorithm>
#include <cstddef>

#include "timer.cuh"

namespace exercise {

__device__ std::size_t my_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ std::size_t all_threads() { return std::size_t{gridDim.x} * blockDim.x; }

__device__ int corrected(int value) {
  for (int gain = 5; gain <= 11; gain += 2) value = value * (gain + 1) / gain + gain;
  return value;
}

// This kernel reads the raw values directly, so they do not have to be copied first.
__global__ void calibrate(const int* raw, int* values, std::size_t n) {
  const std::size_t i = my_index();
  if (i < n) values[i] = corrected(raw[i]);
}

__global__ void find_peak(const int* values, std::size_t n, int* peak) {
  int highest = 0;
  for (std::size_t i = my_index(); i < n; i += all_threads()) highest = max(highest, values[i]);
  atomicMax(peak, highest);
}

__global__ void subtract(int* values, std::size_t n, const int* peak) {
  const std::size_t i = my_index();
  if (i < n) values[i] = *peak - values[i];
}

// Corrects the values from a sensor, which range from 0 to 65535. Then stores how far each
// corrected value is below the highest one. `peak` points to one int in device memory that you may
// use.
void gaps_below_peak(const int* raw, int* gaps, int* peak, std::size_t n) {
  const unsigned blocks = stopwatch::blocks_for(n, 256);
  CUDA_CHECK(cudaMemsetAsync(peak, 0, sizeof(int)));
  calibrate<<<blocks, 256>>>(raw, gaps, n);
  // This is enough blocks to fill the GPU. More would add atomics on `peak`, which are serialized.
  find_peak<<<std::min(blocks, 2048U), 256>>>(gaps, n, peak);
  subtract<<<blocks, 256>>>(gaps, n, peak);
}

}  // namespace exercise
