// One solution to exercise 01.
#include <chrono>
#include <ctime>
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// Runs the steps in order, each on an idle GPU, and returns the milliseconds that each one took,
// with the GPU work that it queued. Throws if a launch fails.
std::vector<double> time_steps_ms(const std::vector<std::function<void()>>& steps) {
  using Clock = std::chrono::steady_clock;
  CUDA_CHECK(cudaDeviceSynchronize());  // Or the first step is billed for whatever came before.
  std::vector<double> ms(steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const Clock::time_point start = Clock::now();
    steps[k]();
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
    ms[k] = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }
  return ms;
}

}  // namespace exercise
