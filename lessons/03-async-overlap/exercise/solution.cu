// One solution to exercise 03.
#include <functional>
#include <vector>

#include "timer.cuh"

namespace exercise {

// The host prepares frame k, and then launch(k) queues its work on the default stream. Returns the
// GPU's microseconds for each frame. The host should prepare one frame while the GPU has the last.
std::vector<double> time_frames_us(int frames, const std::function<void(int)>& prepare,
                                   const std::function<void(int)>& launch) {
  const std::vector<stopwatch::Event> starts(frames), stops(frames);
  for (int k = 0; k < frames; ++k) {
    prepare(k);  // Before the start, or a GPU that waits for the host is billed for waiting.
    CUDA_CHECK(cudaEventRecord(starts[k]));
    launch(k);
    CUDA_CHECK(cudaEventRecord(stops[k]));
  }
  std::vector<double> us(frames);  // An event keeps its stamp, so all the waiting can come last.
  for (int k = 0; k < frames; ++k) us[k] = stopwatch::elapsed_us(starts[k], stops[k]);
  return us;
}

}  // namespace exercise
