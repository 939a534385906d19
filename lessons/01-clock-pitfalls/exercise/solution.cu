// One solution to exercise 01.
#include <chrono>
#include <ctime>
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// Runs the steps in order, and returns the time of each step in milliseconds. Each step must start
// on an idle GPU, and its time includes the GPU work that it queued. Throws if a launch fails.
// All GPU work is in the default stream.
std::vector<double> time_steps_ms(const std::vector<std::function<void()>>& steps) {
  using Clock = std::chrono::steady_clock;
  CUDA_CHECK(cudaDeviceSynchronize());  // Earlier GPU work must not count for the first step.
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
