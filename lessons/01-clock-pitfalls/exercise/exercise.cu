// Exercise 01: fix a profiler that reports the wrong time for each step.
// The lesson's README.md describes the task.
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
  std::vector<double> ms(steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const std::clock_t start = std::clock();
    steps[k]();
    ms[k] = std::clock() - start;
  }
  return ms;
}

}  // namespace exercise
