// Grades exercise 02.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
double time_job_us(cudaStream_t left, cudaStream_t right, const Launch& launch,
                   const Launch& meanwhile);
}
namespace solution {
decltype(exercise::time_job_us) time_job_us;
}

struct Lengths {
  double left_us, right_us, host_us;
};

struct Outcome {
  double us = 0;
  std::string order;  // l for `launch`, and m for `meanwhile`.
  bool busy_meanwhile = false, busy_afterward = false;
};

Outcome run_job(decltype(&solution::time_job_us) time_job_us, Lengths lengths) {
  const Stream left(cudaStreamNonBlocking), right(cudaStreamNonBlocking);
  // This always queries both streams. On Windows, that also sends their queued commands to the GPU.
  const auto is_busy = [&] {
    const cudaError_t of_left = cudaStreamQuery(left), of_right = cudaStreamQuery(right);
    return of_left != cudaSuccess || of_right != cudaSuccess;
  };
  Outcome outcome;
  const Launch launch = [&] {
    outcome.order += 'l';
    testing::launch_known_work(lengths.left_us, left);
    testing::launch_known_work(lengths.right_us, right);
  };
  const Launch meanwhile = [&] {
    outcome.order += 'm';
    outcome.busy_meanwhile = is_busy();
    keep_busy(lengths.host_us);
  };
  outcome.us = time_job_us(left, right, launch, meanwhile);
  outcome.busy_afterward = is_busy();
  CUDA_CHECK(cudaDeviceSynchronize());
  return outcome;
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  const auto yours = grader.pick(exercise::time_job_us, solution::time_job_us);
  const Outcome first = run_job(yours, {50e3, 50e3, 0});
  grader.require("the job is launched once, and the host works while it runs",
                 first.order == "lm" && first.busy_meanwhile
                     ? ""
                     : "`launch` and `meanwhile` did not each run once, or the GPU was idle during "
                       "`meanwhile`",
                 "Call `launch`, then call `meanwhile`, and synchronize only after that.");
  grader.require("the events are read after the job has finished",
                 first.busy_afterward ? "the function returned while the job was running" : "",
                 "cudaEventRecord only queues an event. Record an end event in each of the two "
                 "streams, and synchronize with both events.");

  const auto require = [&](const std::string& what, Lengths lengths, const std::string& hint) {
    const double known_us = std::max(lengths.left_us, lengths.right_us);
    grader.require_near(
        what, [&] { return testing::Reading{run_job(yours, lengths).us, known_us, " us"}; }, hint);
  };
  const std::string both =
      "An event waits only for the work in its own stream, and either half may finish last. "
      "Record an end event in `left` and in `right`, synchronize with both, and return the longer "
      "time, in microseconds.";
  require("the right half is longer", {200, 20e3, 0}, both);
  require("the left half is longer", {15e3, 200, 0}, both);
  require("both halves are long", {20e3, 20e3, 0},
          "The halves run at the same time, so do not add their times. Measure both ends from the "
          "same start event.");
  require("the host's work is longer than the job", {10e3, 5e3, 30e3},
          "An event cannot get its timestamp before the host has recorded it. Record the end "
          "events before you call `meanwhile`. A host clock cannot leave `meanwhile` out.");
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
