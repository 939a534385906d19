// Exercise 03: time each frame without slowing them down. The task is on the lesson's page.
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// The host prepares frame k, and then launch(k) queues its work on the default stream. Returns the
// GPU's microseconds for each frame. The host should prepare one frame while the GPU has the last.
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
