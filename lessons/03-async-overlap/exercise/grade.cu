// Grades exercise 03.
#include "testing/grader.cuh"

using namespace stopwatch;
using testing::Reading;
using ForFrame = std::function<void(int)>;

namespace exercise {
std::vector<double> time_frames_us(int frames, const ForFrame& prepare, const ForFrame& launch);
}
namespace solution {
decltype(exercise::time_frames_us) time_frames_us;
}

constexpr int frames = 8;

double known_us(int frame) { return 6e3 + 1e3 * (frame % 3); }

struct Outcome {
  std::vector<double> us;
  double total_us = 0;
  int prepared = 0, launched = 0;
  int overlapped = 0;  // The frames that were prepared while the GPU was busy.
  bool in_order = true, prepared_all_first = false;

  [[nodiscard]] Reading worst_frame() const {
    Reading worst{us[0], known_us(0), " us"};
    for (int k = 1; k < frames; ++k) {
      const bool is_better = std::abs(us[k] - known_us(k)) <= std::abs(worst.found - worst.known);
      if (!is_better) worst = {us[k], known_us(k), " us"};
    }
    return worst;
  }
};

Outcome run_frames(decltype(&solution::time_frames_us) time_frames_us, double prepare_us) {
  Outcome run;
  const Event last_frame_done;
  const ForFrame prepare = [&](int k) {
    run.in_order &= k == run.prepared++;
    if (cudaEventQuery(last_frame_done) == cudaErrorNotReady) ++run.overlapped;
    keep_busy(prepare_us);
  };
  const ForFrame launch = [&](int k) {
    run.prepared_all_first |= k == 0 && run.prepared == frames;
    run.in_order &= k == run.launched++ && k < run.prepared;
    testing::launch_known_work(known_us(k));
    CUDA_CHECK(cudaEventRecord(last_frame_done));
  };
  run.total_us = wall_us([&] { run.us = time_frames_us(frames, prepare, launch); });
  run.in_order &= run.prepared == frames && run.launched == frames && run.us.size() == frames;
  CUDA_CHECK(cudaDeviceSynchronize());
  return run;
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  const auto yours = grader.pick(exercise::time_frames_us, solution::time_frames_us);
  const Outcome first = run_frames(yours, 0);
  grader.require("each frame is prepared, launched and timed once",
                 first.in_order ? "" : "a frame was skipped, repeated or out of order",
                 "Call prepare(k) before launch(k), and return one time for each frame.");
  const std::string synchronize_last =
      "elapsed_us synchronizes with the GPU. Do you have to read a frame's events before the next "
      "frame starts?";
  grader.require("the host prepares a frame while the GPU works on the previous one",
                 first.overlapped > frames / 2
                     ? ""
                     : concat("this was true for ", first.overlapped, " of ", frames, " frames"),
                 first.prepared_all_first ? "The GPU is idle while you prepare all frames. Launch "
                                            "each frame as soon as it is prepared."
                                          : synchronize_last);

  grader.require_near(
      "the least accurate frame, with a fast host",
      [&] { return run_frames(yours, 1e3).worst_frame(); },
      "Give each frame its own pair of events, and put only launch(k) between them.");
  grader.require_near(
      "the least accurate frame, with a slow host",
      [&] { return run_frames(yours, 12e3).worst_frame(); },
      "The GPU is idle while a slow host prepares the next frame. Is that idle time between your "
      "events?");
  constexpr double prepare_us = 5e3;
  double overlapped_us = prepare_us;
  for (int k = 0; k < frames; ++k) overlapped_us += known_us(k);
  grader.require_near(
      "the total time of all frames",
      [&] { return Reading{run_frames(yours, prepare_us).total_us, overlapped_us, " us"}; },
      synchronize_last);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
