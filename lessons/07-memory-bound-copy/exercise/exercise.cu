// Exercise 07: blend two images as fast as a device-to-device copy.
// The lesson's README.md describes the task.
#include <algorithm>
#include <cstdint>

#include "timer.cuh"

namespace exercise {

using Pixel = std::uint8_t;

constexpr std::size_t per_thread = 64;

__global__ void mean_of(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n) {
  const std::size_t first = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * per_thread;
  for (std::size_t i = first; i < first + per_thread && i < n; ++i) out[i] = (a[i] + b[i]) / 2;
}

// out[i] is the mean of a[i] and b[i], rounded down. The three pointers may be unaligned, but
// all of them have the same offset from a multiple of 256 bytes.
void blend(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n) {
  mean_of<<<stopwatch::blocks_for(n, 256 * per_thread), 256>>>(a, b, out, n);
}

}  // namespace exercise
