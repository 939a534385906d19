// Exercise 05: find the rate of a GPU that you know little about. The task is on the lesson's
// page.
#include <cstddef>
#include <functional>

namespace exercise {

// saxpy_us(n) times y[i] = a * x[i] + y[i] over n floats, with a warm cache. x and y must fit in
// `free_bytes`, which is at least 8 times the L2. Returns the GB/s of the GPU's memory.
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes) {
  const int n = free_bytes > 8 << 20 ? 1 << 20 : 1000;
  const int bytes = n * sizeof(float);
  const double seconds = saxpy_us(n) / 1e6;
  return bytes / seconds / (1 << 30);
}

}  // namespace exercise
