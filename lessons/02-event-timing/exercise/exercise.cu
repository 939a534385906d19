// Exercise 02: time a job that runs in two streams.
// The lesson's README.md describes the task.
#include <algorithm>
#include <functional>

#include "timer.cuh"

namespace exercise {

// `left` and `right` are idle, non-blocking streams. `launch` queues half of a job in each of them.
// `meanwhile` is host work that must run while the job runs. Returns the time in microseconds from
// the start of the job until both halves have finished.
double time_job_us(cudaStream_t left, cudaStream_t right, const std::function<void()>& launch,
                   const std::function<void()>& meanwhile) {
  const stopwatch::Event start, stop;
  cudaEventRecord(start, left);
  launch();
  meanwhile();
  cudaEventRecord(stop, right);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  return 1e3 * ms;
}

}  // namespace exercise
