// One solution to exercise 07.
#include <algorithm>
#include <cstdint>

#include "timer.cuh"

namespace exercise {

using Pixel = std::uint8_t;

// One vectorized load or store moves 16 bytes. With only four pixels per thread, too few bytes
// would be in flight.
struct alignas(16) Sixteen {
  Pixel at[16];
};

__global__ void mean_of(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n,
                        std::size_t head) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t i = head + 16 * thread;
  if (i + 16 <= n) {
    const Sixteen x = *reinterpret_cast<const Sixteen*>(a + i);
    const Sixteen y = *reinterpret_cast<const Sixteen*>(b + i);
    Sixteen mean;
    for (int k = 0; k < 16; ++k) mean.at[k] = (x.at[k] + y.at[k]) / 2;
    *reinterpret_cast<Sixteen*>(out + i) = mean;
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = (a[k] + b[k]) / 2;
  }
  if (thread < head) out[thread] = (a[thread] + b[thread]) / 2;
}

// out[i] is the mean of a[i] and b[i], rounded down. The three pointers may be unaligned, but
// all of them have the same offset from a multiple of 256 bytes.
void blend(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n) {
  const std::size_t to_boundary = (128 - reinterpret_cast<std::uintptr_t>(out) % 128) % 128;
  mean_of<<<stopwatch::blocks_for(n, 256 * 16), 256>>>(a, b, out, n, std::min(n, to_boundary));
}

}  // namespace exercise
