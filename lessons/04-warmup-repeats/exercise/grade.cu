// Grades exercise 04.
#include "testing/grader.cuh"

using namespace stopwatch;
using Sampler = std::function<double()>;

namespace exercise {
double speedup(const Sampler& old_us, const Sampler& new_us);
}
namespace solution {
decltype(exercise::speedup) speedup;
}

// An invented machine: the true speedup, and the effects that disturb its measurement.
struct Machine {
  std::string what, hint;
  double speedup = 1;
  bool starts_cold = false, has_spikes = false, drifts = false;

  // `own` counts the earlier launches of this kernel, and `all` counts those of both kernels.
  [[nodiscard]] double length_us(double true_us, int own, int all) const {
    const double cold_us = starts_cold && own < 11 ? (own == 0 ? 5000 : 2000) : 0;
    const double spike_us = has_spikes && all % 7 == 3 ? 20'000 : 0;
    return true_us * (drifts ? 1 + 0.015 * all : 1) + cold_us + spike_us;
  }
};

const std::vector<Machine> machines = {
    {.what = "a steady machine",
     .hint = "Divide the old kernel's time by the new kernel's time.",
     .speedup = 2},
    {.what = "each kernel's first 11 launches are slow",
     .hint = "Warm up each kernel with at least 11 launches, and do not use their times.",
     .speedup = 1.6,
     .starts_cold = true},
    {.what = "one launch in seven is interrupted",
     .hint = "An outlier changed your result. It changes a mean, but not the median, which is the "
             "middle one of the sorted samples.",
     .speedup = 1.25,
     .has_spikes = true},
    {.what = "the GPU clock slows down steadily",
     .hint =
         "The kernel that runs later gets a slower GPU clock. Alternate between the two kernels.",
     .speedup = 1.1,
     .drifts = true},
    {.what = "all three effects together",
     .hint = "Warm up both kernels. Then time them in pairs, and return the median of the pairs' "
             "ratios.",
     .speedup = 0.8,
     .starts_cold = true,
     .has_spikes = true,
     .drifts = true}};

// read_us(length) returns the time that is reported for a launch of that length.
void try_machines(testing::Grader& grader, const std::string& how, double (*read_us)(double)) {
  const auto yours = grader.pick(exercise::speedup, solution::speedup);
  for (const Machine& machine : machines) {
    const auto read = [&] {
      int all = 0, olds = 0, news = 0;
      const auto launch = [&](double true_us, int& own) {
        if (all == 40) {
          grader.require(how + machine.what, "the function made more than 40 calls",
                         "The warm-up launches count toward the 40 calls.");
        }
        return read_us(machine.length_us(true_us, own++, all++));
      };
      const double found = yours([&] { return launch(1000 * machine.speedup, olds); },
                                 [&] { return launch(1000, news); });
      return testing::Reading{found, machine.speedup, "x"};
    };
    grader.require_near(how + machine.what, read, machine.hint);
  }
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  try_machines(grader, "exact times, ", [](double us) { return us; });
  try_machines(grader, "timed kernels, ", testing::read_known_work_us);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
