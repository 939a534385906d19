// One solution to exercise 02.
#include <algorithm>
#include <functional>

#include "timer.cuh"

namespace exercise {

// `launch` queues half of a job on each of two idle, non-blocking streams. `meanwhile` is host work
// to do while they run. Returns the microseconds from the job's start until both halves ended.
double time_job_us(cudaStream_t left, cudaStream_t right, const std::function<void()>& launch,
                   const std::function<void()>& meanwhile) {
  const stopwatch::Event start, left_end, right_end;
  CUDA_CHECK(cudaEventRecord(start, left));  // Both are idle, so one start serves both.
  launch();
  CUDA_CHECK(cudaEventRecord(left_end, left));
  CUDA_CHECK(cudaEventRecord(right_end, right));
  meanwhile();  // The ends are in the queues already, so this cannot delay them.
  CUDA_CHECK(cudaEventSynchronize(left_end));
  CUDA_CHECK(cudaEventSynchronize(right_end));

  float left_ms = 0, right_ms = 0;
  CUDA_CHECK(cudaEventElapsedTime(&left_ms, start, left_end));
  CUDA_CHECK(cudaEventElapsedTime(&right_ms, start, right_end));
  return 1e3 * std::max(left_ms, right_ms);
}

}  // namespace exercise
