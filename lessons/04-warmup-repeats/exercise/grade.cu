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

// A machine's faults, and the true speed-up that they hide.
struct Machine {
  std::string what, hint;
  double speedup = 1;
  bool starts_cold = false, has_spikes = false, drifts = false;

  // The length of a launch that is the `own`-th of its kernel, and the `all`-th of both.
  [[nodiscard]] double length_us(double true_us, int own, int all) const {
    const double cold_us = starts_cold && own < 11 ? (own == 0 ? 5000 : 2000) : 0;
    const double spike_us = has_spikes && all % 7 == 3 ? 20'000 : 0;
    return true_us * (drifts ? 1 + 0.015 * all : 1) + cold_us + spike_us;
  }
};

const std::vector<Machine> machines = {
    {.what = "a steady machine", .hint = "Divide the old time by the new.", .speedup = 2},
    {.what = "a kernel's first 11 launches are slow",
     .hint = "Throw the first launches away, for each kernel.",
     .speedup = 1.6,
     .starts_cold = true},
    {.what = "one launch in seven is interrupted",
     .hint = "One wild reading moves a mean. Which figure does it leave alone?",
     .speedup = 1.25,
     .has_spikes = true},
    {.what = "the clock falls all the while",
     .hint = "Whichever kernel runs second meets the slower card. Let them take turns.",
     .speedup = 1.1,
     .drifts = true},
    {.what = "all three at once",
     .hint = "Warm up both, then take them in pairs, and the median of the pairs' ratios.",
     .speedup = 0.8,
     .starts_cold = true,
     .has_spikes = true,
     .drifts = true}};

// read_us(length) is what a launch of that length reads.
void try_machines(testing::Grader& grader, const std::string& how, double (*read_us)(double)) {
  const auto yours = grader.pick(exercise::speedup, solution::speedup);
  for (const Machine& machine : machines) {
    const auto read = [&] {
      int all = 0, olds = 0, news = 0;
      const auto launch = [&](double true_us, int& own) {
        if (all == 40) throw std::runtime_error("that is more than the 40 calls that you have");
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
  try_machines(grader, "on paper, ", [](double us) { return us; });
  if (!grader.gpu_for("the same with real launches of those lengths")) return;
  try_machines(grader, "launched, ", testing::read_known_work_us);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
