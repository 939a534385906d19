// Grades exercise 06.
#include "testing/grader.cuh"

using namespace stopwatch;
using Cells = std::vector<int>;

namespace exercise {
Cells simulate(Cells& rod, int steps);
}
namespace solution {
decltype(exercise::simulate) simulate;
}

std::string difference(const std::string& name, const Cells& found, const Cells& expected) {
  if (found.size() != expected.size())
    return concat(name, " has ", found.size(), " elements, not ", expected.size());
  const auto wrong = std::mismatch(found.begin(), found.end(), expected.begin());
  if (wrong.first == found.end()) return "";
  return concat("in ", name, ", ",
                mismatch_text(wrong.first - found.begin(), *wrong.first, *wrong.second));
}

struct Rod {
  Rod(std::size_t n, int step_count)
      : steps(step_count), size(concat(n, " cells, ", steps, " steps")), start(n) {
    for (std::size_t i = 0; i < n; ++i) start[i] = Random<int>{n}(i) / 8;
    Cells next = end = start;
    for (int step = 0; step < steps; ++step) {
      for (std::size_t i = 1; i + 1 < n; ++i) next[i] = (end[i - 1] + 2 * end[i] + end[i + 1]) / 4;
      std::swap(end, next);
      middles.push_back(end[n / 2]);
    }
  }

  [[nodiscard]] std::string fault(decltype(&solution::simulate) simulate) const {
    testing::trying = size;
    Cells rod = start;
    std::string found = difference("the record of the middle", simulate(rod, steps), middles);
    if (found.empty()) found = difference("the rod", rod, end);
    return found.empty() ? "" : "at " + size + ": " + found;
  }

  int steps;
  std::string size;
  Cells start, end, middles;
};

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::simulate, solution::simulate);
  const std::string hint =
      "A step must read only the old cells. After an odd number of steps, which array is the rod?";
  for (const int steps : {1, 2, 7}) {
    const auto fault_at = [&](std::size_t n) { return Rod(n, steps).fault(yours); };
    grader.require(concat("right after step ", steps),
                   testing::first_fault<std::size_t>({1, 2, 3, 255, 256, 257, 10'007}, fault_at),
                   hint);
  }

  if (!grader.gpu_for("its speed")) return;
  const Rod large(1 << 16, 2000);
  grader.require("right at " + large.size, large.fault(yours), hint);
  const auto time = [&](auto* simulate) {
    Cells rod = large.start;
    return measure_on_host([&] { simulate(rod, large.steps); }, {});
  };
  grader.require_speed(
      large.size, time(yours), time(solution::simulate),
      {.when_far = "The kernel is a small part of this. What crosses the link in each "
                   "step, and what is allocated?",
       .when_near = "The rod stays on the card. Does the host still wait or copy in each "
                    "step? The kernel could keep the record.",
       .near_percent = 15,
       .pass_percent = 75});
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
