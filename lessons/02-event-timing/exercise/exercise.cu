// Exercise 02: time a job that runs on two streams. The task is on the lesson's page.
#include <algorithm>
#include <functional>

#include "timer.cuh"

namespace exercise {

// `launch` queues half of a job on each of two idle, non-blocking streams. `meanwhile` is host work
// to do while they run. Returns the microseconds from the job's start until both halves ended.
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
