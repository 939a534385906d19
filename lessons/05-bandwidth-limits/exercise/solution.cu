// One solution to exercise 05.
#include <cstddef>
#include <functional>

namespace exercise {

// saxpy_us(n) times y[i] = a * x[i] + y[i] over n floats, with a warm cache. x and y must fit in
// `free_bytes`, which is at least 8 times the L2. Returns the GB/s of the GPU's memory.
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes) {
  // Both sizes are far beyond the L2, and the difference of their times has no fixed cost in it.
  const std::size_t large = free_bytes / (2 * sizeof(float)), half = large / 2;
  const double us = saxpy_us(large) - saxpy_us(half);
  const std::size_t bytes =
      (large - half) * 3 * sizeof(float);  // x is read; y is read and written.
  return static_cast<double>(bytes) / us / 1e3;
}

}  // namespace exercise
