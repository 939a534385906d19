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
  double all_us = 0;
  int prepared = 0, launched = 0;
  int overlapped = 0;  // The frames that were prepared while the GPU was busy.
  bool in_order = true;

  [[nodiscard]] Reading worst_frame() const {
    Reading worst{us[0], known_us(0), " us"};
    for (int k = 1; k < frames; ++k) {
      const bool is_better = std::abs(us[k] - known_us(k)) <= std::abs(worst.found - worst.known);
      if (!is_better) worst = {us[k], known_us(k), " us"};
    }
    return worst;
  }
};

Outcome play(decltype(&solution::time_frames_us) time_frames_us, double prepare_us) {
  Outcome run;
  const Event last_frame_done;
  const ForFrame prepare = [&](int k) {
    run.in_order &= k == run.prepared++;
    if (cudaEventQuery(last_frame_done) == cudaErrorNotReady) ++run.overlapped;
    keep_busy(prepare_us);
  };
  const ForFrame launch = [&](int k) {
    run.in_order &= k == run.launched++ && k < run.prepared;
    testing::launch_known_work(known_us(k));
    CUDA_CHECK(cudaEventRecord(last_frame_done));
  };
  run.all_us = wall_us([&] { run.us = time_frames_us(frames, prepare, launch); });
  run.in_order &= run.prepared == frames && run.launched == frames && run.us.size() == frames;
  CUDA_CHECK(cudaDeviceSynchronize());
  return run;
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::time_frames_us, solution::time_frames_us);
  const Outcome first = play(yours, 0);
  grader.require("each frame is prepared, launched and read once",
                 first.in_order ? "" : "one was missed, repeated or out of turn",
                 "Keep the order: prepare(k) before launch(k), and one reading for each.");
  const std::string no_waits =
      "elapsed_us waits. Must a frame's events be read before the next frame starts?";
  grader.require("the host prepares a frame while the GPU has the last",
                 first.overlapped > frames / 2
                     ? ""
                     : concat("that was so for ", first.overlapped, " frames of ", frames),
                 no_waits);

  if (!grader.gpu_for("the readings of frames of known length, and the time that they take in all"))
    return;
  grader.require_near(
      "the worst frame, with a quick host", [&] { return play(yours, 1e3).worst_frame(); },
      "Give each frame a pair of events of its own, with nothing but its launch between them.");
  grader.require_near(
      "the worst frame, with a slow host", [&] { return play(yours, 12e3).worst_frame(); },
      "The GPU sits idle while the host prepares. Is that between your events?");
  constexpr double prepare_us = 5e3;
  double overlapped_us = prepare_us;
  for (int k = 0; k < frames; ++k) overlapped_us += known_us(k);
  grader.require_near(
      "all the frames, against a full overlap",
      [&] { return Reading{play(yours, prepare_us).all_us, overlapped_us, " us"}; }, no_waits);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
