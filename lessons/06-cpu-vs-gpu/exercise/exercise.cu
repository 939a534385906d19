// Exercise 06: make a simulation worth its trip to the GPU. The task is on the lesson's page.
#include <utility>
#include <vector>

#include "timer.cuh"

namespace exercise {

// Each cell moves towards its neighbors. The two ends keep their heat.
__global__ void spread(const int* now, int* next, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  next[i] = i == 0 || i == n - 1 ? now[i] : (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
}

// Spreads the heat along `rod` for so many steps. Returns what its middle cell held after each.
std::vector<int> simulate(std::vector<int>& rod, int steps) {
  const std::size_t n = rod.size();
  std::vector<int> middles(steps);
  for (int step = 0; step < steps; ++step) {
    const stopwatch::DeviceBuffer<int> now(rod), next(n);
    spread<<<stopwatch::blocks_for(n, 256), 256>>>(now.data(), next.data(), n);
    stopwatch::finish_launches();
    rod = next.to_host();
    middles[step] = rod[n / 2];
  }
  return middles;
}

}  // namespace exercise
