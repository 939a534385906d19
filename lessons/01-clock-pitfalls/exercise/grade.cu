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

// The step measures its own true duration, because a real sleep can take longer than requested.
Reading read_host_step(const Profiler& profile, const Launch& code, double allowed_percent = 5) {
  double true_us = 0;
  const double ms = profile({[] {}, [&] { true_us = wall_us(code); }}).at(1);
  return {ms, true_us / 1e3, " ms", allowed_percent};
}

void judge_clock(testing::Grader& grader, const Profiler& profile) {
  std::string order;
  const std::size_t count = profile({[&] { order += 'a'; }, [&] { order += 'b'; }}).size();
  grader.require("each step runs once and gets one time",
                 order == "ab" && count == 2 ? ""
                                             : concat("steps a and b ran as '", order.substr(0, 20),
                                                      "', and ", count, " times were returned"),
                 "Keep the loop that runs each step once. Change only how it measures the time.");
  grader.require_near(
      "a step that computes", [&] { return read_host_step(profile, [] { keep_busy(30e3); }); },
      "The result must be in milliseconds. What is the unit of your clock? The clocks of "
      "std::chrono convert units for you.");
  const Launch sleep = [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  grader.require_near(
      "a step that waits for a disk", [&] { return read_host_step(profile, sleep); },
      "A clock that measures CPU time stops while the thread sleeps. Use a clock that measures "
      "wall-clock time.");
  if (!testing::on_emulator) return;  // Real noise is too large for such a short step.
  grader.require_near(
      "a step that is shorter than 1 ms",
      [&] { return read_host_step(profile, [] { keep_busy(450); }, 25); },
      "A whole number of milliseconds loses the fraction, and duration_cast<milliseconds> rounds "
      "down. Use std::chrono::duration<double, std::milli>.");
}

void judge_synchronization(testing::Grader& grader, const Profiler& profile) {
  const Event kernel_end;
  const Launch kernel = [&] {
    launch_known_work(50e3);
    CUDA_CHECK(cudaEventRecord(kernel_end));
  };
  bool finished = false;
  const Launch look = [&] { finished = cudaEventQuery(kernel_end) == cudaSuccess; };
  profile({kernel, look});
  grader.require("a step's kernel finishes before the next step starts",
                 finished ? "" : "the kernel was still running",
                 "A launch is asynchronous: it returns before the kernel has finished. Synchronize "
                 "after each step.");
  kernel();
  profile({look});
  grader.require("earlier GPU work finishes before the first step starts",
                 finished ? "" : "the kernel was still running",
                 "The caller may have queued GPU work. Synchronize before the first step, too.");

  std::string error = "a launch with 1500 threads per block got a time";
  try {
    profile({[] { empty_kernel<<<1, 1500>>>(); }});
  } catch (const std::exception&) {
    error = "";
  }
  cudaGetLastError();
  grader.require("a failed launch throws an exception", error,
                 "Synchronizing succeeds, because the kernel never started. Which CUDA call "
                 "reports a failed launch?");

  grader.require_near(
      "a step that launches a kernel",
      [&] { return Reading{profile({kernel, look}).at(0), 50, " ms"}; },
      "Synchronize first, and then stop the clock.");
  const auto after_earlier_work = [&] {
    kernel();
    return Reading{profile({[] { launch_known_work(20e3); }}).at(0), 20, " ms"};
  };
  grader.require_near("a kernel that follows earlier GPU work", after_earlier_work,
                      "Synchronize first, and then start the clock.");
  const auto after_long_step = [&] {
    return Reading{profile({kernel, [] { launch_known_work(20e3); }}).at(1), 20, " ms"};
  };
  grader.require_near("a step that follows a long step", after_long_step,
                      "Start the clock again for each step.");
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  const Profiler profile = grader.pick(exercise::time_steps_ms, solution::time_steps_ms);
  judge_clock(grader, profile);
  judge_synchronization(grader, profile);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
