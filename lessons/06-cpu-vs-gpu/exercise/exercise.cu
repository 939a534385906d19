// Exercise 06: speed up a simulation that spends its time on transfers.
// The lesson's README.md describes the task.
#include <utility>
#include <vector>

#include "timer.cuh"

namespace exercise {

// Each cell becomes a weighted mean of itself and its neighbors. The two end cells do not change.
__global__ void spread(const int* now, int* next, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  next[i] = i == 0 || i == n - 1 ? now[i] : (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
}

// Simulates `steps` steps of heat flow, and leaves the final temperatures in `rod`. Returns the
// temperature of the middle cell after each step.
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
