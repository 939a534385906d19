// Grades exercise 01.
#include <thread>

#include "stopwatch/core/probes.cuh"
#include "testing/grader.cuh"

using namespace stopwatch;
using testing::launch_known_work, testing::Reading;
using Steps = std::vector<Launch>;

namespace exercise {
std::vector<double> time_steps_ms(const Steps& steps);
}
namespace solution {
decltype(exercise::time_steps_ms) time_steps_ms;
}

using Profiler = std::function<std::vector<double>(const Steps&)>;

bool is_idle() { return cudaStreamQuery(nullptr) == cudaSuccess; }

// The host's own work can be judged anywhere. The step notes how long it really took.
Reading read_host_step(const Profiler& profile, const Launch& code) {
  double true_us = 0;
  const double ms = profile({[] {}, [&] { true_us = wall_us(code); }}).at(1);
  return {ms, true_us / 1e3, " ms"};
}

void judge_clock(testing::Grader& grader, const Profiler& profile) {
  std::string order;
  const std::size_t count = profile({[&] { order += 'a'; }, [&] { order += 'b'; }}).size();
  grader.require("each step runs once, and has a reading",
                 order == "ab" && count == 2
                     ? ""
                     : concat("steps a and b ran as '", order, "', with ", count, " readings"),
                 "Keep the loop, and change how it reads the time.");
  grader.require_near(
      "a step that computes", [&] { return read_host_step(profile, [] { keep_busy(50e3); }); },
      "What is one tick of this clock? Is there a clock that has units?");
  const Launch sleep = [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  grader.require_near(
      "a step that waits for a disk", [&] { return read_host_step(profile, sleep); },
      "This clock stands still while the thread sleeps. You want wall time.");
}

void judge_waits(testing::Grader& grader, const Profiler& profile) {
  const Launch kernel = [] { launch_known_work(50e3); };
  bool idle = false;
  const Launch look = [&] { idle = is_idle(); };
  profile({kernel, look});
  grader.require("a step's kernel ends before the next step", idle ? "" : "the GPU was still busy",
                 "A launch returns at once. The first step that waits would be billed for it.");
  kernel();
  profile({look});
  grader.require("earlier work ends before the first step", idle ? "" : "the GPU was still busy",
                 "The caller may have queued work. It matters when you start a clock, too.");

  std::string fault = "a launch with 1500 threads a block got a time";
  try {
    profile({[] { empty_kernel<<<1, 1500>>>(); }});
  } catch (const std::exception&) {
    fault = "";
  }
  cudaGetLastError();
  grader.require(
      "a launch that fails is not timed", fault,
      "The wait succeeds, as it has nothing to wait for. Which call knows of the launch?");

  if (!grader.gpu_for("the readings of kernels of known length")) return;
  grader.require_near(
      "a kernel", [&] { return Reading{profile({kernel, look}).at(0), 50, " ms"}; },
      "Wait first, and then stop the clock.");
  const auto after_earlier_work = [&] {
    kernel();
    return Reading{profile({[] { launch_known_work(20e3); }}).at(0), 20, " ms"};
  };
  grader.require_near("a kernel behind earlier work", after_earlier_work,
                      "Wait first, and then start the clock.");
}

void judge(testing::Grader& grader) {
  const Profiler profile = grader.pick(exercise::time_steps_ms, solution::time_steps_ms);
  judge_clock(grader, profile);
  judge_waits(grader, profile);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
