// Exercise 03: time each frame without slowing the program down.
// The lesson's README.md describes the task.
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// prepare(k) does the host work for frame k. Then launch(k) queues its GPU work in the default
// stream. The host must prepare each frame while the GPU is still working on the previous frame.
// Returns the GPU time of each frame in microseconds.
std::vector<double> time_frames_us(int frames, const std::function<void(int)>& prepare,
                                   const std::function<void(int)>& launch) {
  std::vector<double> us(frames);
  const stopwatch::Event start, stop;
  for (int k = 0; k < frames; ++k) {
    CUDA_CHECK(cudaEventRecord(start));
    prepare(k);
    launch(k);
    CUDA_CHECK(cudaEventRecord(stop));
    us[k] = stopwatch::elapsed_us(start, stop);
  }
  return us;
}

}  // namespace exercise
