// Exercise 01: fix a profile that bills the wrong step. The task is on the lesson's page.
#include <chrono>
#include <ctime>
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// Runs the steps in order, each on an idle GPU, and returns the milliseconds that each one took,
// with the GPU work that it queued. Throws if a launch fails.
std::vector<double> time_steps_ms(const std::vector<std::function<void()>>& steps) {
  std::vector<double> ms(steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const std::clock_t start = std::clock();
    steps[k]();
    ms[k] = std::clock() - start;
  }
  return ms;
}

}  // namespace exercise
