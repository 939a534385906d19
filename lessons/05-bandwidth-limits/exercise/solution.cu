// One solution to exercise 05.
#include <cstddef>
#include <functional>

namespace exercise {

// saxpy_us(n) returns the time of y[i] = a * x[i] + y[i] for n floats, with a warm cache. x and y
// together must fit in `free_bytes`, which is at least 8 times the size of the L2 cache. Returns
// the bandwidth of the GPU's memory in GB/s.
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes) {
  // Both sizes are much larger than the L2 cache. Subtracting their times removes the overhead.
  const std::size_t large = free_bytes / (2 * sizeof(float)), half = large / 2;
  const double us = saxpy_us(large) - saxpy_us(half);
  // Each element has three accesses: x is read, y is read, and y is written.
  const std::size_t bytes = (large - half) * 3 * sizeof(float);
  return static_cast<double>(bytes) / us / 1e3;
}

}  // namespace exercise
