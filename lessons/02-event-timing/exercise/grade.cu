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
  bool busy_meanwhile = false, busy_afterwards = false;
};

Outcome play(decltype(&solution::time_job_us) time_job_us, Lengths lengths) {
  const Stream left(cudaStreamNonBlocking), right(cudaStreamNonBlocking);
  const auto is_busy = [&] {
    return cudaStreamQuery(left) != cudaSuccess || cudaStreamQuery(right) != cudaSuccess;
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
  outcome.busy_afterwards = is_busy();
  CUDA_CHECK(cudaDeviceSynchronize());
  return outcome;
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::time_job_us, solution::time_job_us);
  const Outcome first = play(yours, {50e3, 50e3, 0});
  grader.require("the job is launched once, and the host works while it runs",
                 first.order == "lm" && first.busy_meanwhile
                     ? ""
                     : "`meanwhile` did not run once, on a busy GPU",
                 "Call launch, then meanwhile, and only then wait.");
  grader.require("the events are read after the job",
                 first.busy_afterwards ? "it returned while the job still ran" : "",
                 "Recording only queues an event. What status does cudaEventElapsedTime return?");

  if (!grader.gpu_for("the readings of jobs of known length")) return;
  const auto require = [&](const std::string& what, Lengths lengths, const std::string& hint) {
    const double known_us = std::max(lengths.left_us, lengths.right_us);
    grader.require_near(
        what, [&] { return testing::Reading{play(yours, lengths).us, known_us, " us"}; }, hint);
  };
  const std::string both = "An event sees only its own stream, and either half may end last.";
  require("the right half is longer", {200, 20e3, 0}, both + " Their times do not add up, either.");
  require("the left half is longer", {20e3, 200, 0}, both);
  require("both halves are long", {20e3, 20e3, 0},
          "The halves run side by side. Time both ends from one start.");
  require("the host's work is longer than the job", {10e3, 5e3, 30e3},
          "An event that is recorded late is stamped late. Queue it before the host's work.");
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
