// Exercise 05: measure the memory bandwidth of an unknown GPU.
// The lesson's README.md describes the task.
#include <cstddef>
#include <functional>

namespace exercise {

// saxpy_us(n) returns the time of y[i] = a * x[i] + y[i] for n floats, with a warm cache. x and y
// together must fit in `free_bytes`, which is at least 8 times the size of the L2 cache. Returns
// the bandwidth of the GPU's memory in GB/s.
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes) {
  const int n = free_bytes > 8 << 20 ? 1 << 20 : 1000;
  const int bytes = n * sizeof(float);
  const double seconds = saxpy_us(n) / 1e6;
  return bytes / seconds / (1 << 30);
}

}  // namespace exercise
