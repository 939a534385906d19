// One solution to exercise 06.
#include <utility>
#include <vector>

#include "timer.cuh"

namespace exercise {

// The thread of the middle cell saves its value, so the host needs no transfer between the steps.
__global__ void spread(const int* now, int* next, std::size_t n, int* middle) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int heat = i == 0 || i == n - 1 ? now[i] : (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
  next[i] = heat;
  if (i == n / 2) *middle = heat;
}

// Simulates `steps` steps of heat flow, and leaves the final temperatures in `rod`. Returns the
// temperature of the middle cell after each step.
std::vector<int> simulate(std::vector<int>& rod, int steps) {
  const std::size_t n = rod.size();
  stopwatch::DeviceBuffer<int> now(rod), next(n), middles(steps);
  for (int step = 0; step < steps; ++step) {
    spread<<<stopwatch::blocks_for(n, 256), 256>>>(now.data(), next.data(), n,
                                                   middles.data() + step);
    std::swap(now, next);
  }
  stopwatch::finish_launches();
  rod = now.to_host();
  return middles.to_host();
}

}  // namespace exercise
