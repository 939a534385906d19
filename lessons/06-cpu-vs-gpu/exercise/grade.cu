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

using Simulate = decltype(&solution::simulate);

std::string difference(const std::string& name, const Cells& found, const Cells& expected) {
  if (found.size() != expected.size())
    return concat(name, " has ", found.size(), " elements, not ", expected.size());
  Mismatches wrong;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] != expected[i]) wrong.add(i, found[i], expected[i]);
  }
  if (wrong.count == 0) return "";
  return concat("in ", name, ", ",
                mismatch_text(wrong.first, found[wrong.first], expected[wrong.first]),
                wrong.text(found.size()));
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

  [[nodiscard]] std::string error_in(Simulate simulate) const {
    testing::trying = size;
    Cells rod = start;
    std::string found = difference("the returned values", simulate(rod, steps), middles);
    if (found.empty()) found = difference("the rod", rod, end);
    return found.empty() ? "" : "at " + size + ": " + found;
  }

  int steps;
  std::string size;
  Cells start, end, middles;
};

constexpr const char* wrong_hint =
    "A step reads only the cells' old values, and then the middle cell's new value is saved. At "
    "the end, `rod` must get the array that was written last.";
constexpr const char* transfers_hint =
    "The kernel is only a small part of the time. What is transferred over PCIe in each step, and "
    "what is allocated?";
constexpr const char* each_step_hint =
    "Does the host still copy, synchronize or free memory in each step? The kernel can save the "
    "middle cell in a device array.";

void judge_speed(testing::Grader& grader, Simulate yours) {
  const Rod large(1 << 16, 2000);
  grader.require("correct results at " + large.size, large.error_in(yours), wrong_hint);
  const auto time = [&](Simulate simulate) {
    Cells rod = large.start;
    return measure_on_host([&] { simulate(rod, large.steps); }, {});
  };
  grader.require_speed(large.size, time(yours), time(solution::simulate),
                       {.when_far = transfers_hint,
                        .when_near = each_step_hint,
                        .near_percent = 15,
                        .pass_percent = 75});
}

// The limits allow extra work at the start and at the end, but not in every step.
void judge_counts(testing::Grader& grader, Simulate yours) {
  Cells short_rod(3), middles;
  const auto used = testing::addresses_in_kernels([&] { middles = yours(short_rod, 1); });
  if (!used.empty()) {  // Otherwise no kernel was seen, and require_full_gpu reports that.
    const bool uses_vector = used.contains(short_rod.data()) || used.contains(middles.data());
    grader.require("the kernels use no std::vector",
                   uses_vector ? "a kernel got a host pointer" : "",
                   "A std::vector is in host memory, so most GPUs stop with an illegal address. "
                   "Use a DeviceBuffer, and copy it.");
  }

  const Rod rod(1024, 200);
  std::string error;
  const testing::Transfers mine = testing::count_transfers([&] { error = rod.error_in(yours); });
  grader.require("correct results at " + rod.size, error, wrong_hint);
  const testing::Transfers best =
      testing::count_transfers([&] { error = rod.error_in(solution::simulate); });
  const std::size_t few = rod.steps / 4;
  grader.require_counts(rod.size, {{.name = "bytes transferred",
                                    .yours = mine.bytes,
                                    .solution = best.bytes,
                                    .limit = 3 * best.bytes,
                                    .minimum = 2 * rod.start.size() * sizeof(int),
                                    .hint = transfers_hint},
                                   {.name = "transfers",
                                    .yours = mine.count,
                                    .solution = best.count,
                                    .limit = few,
                                    .hint = each_step_hint},
                                   {.name = "synchronizations",
                                    .yours = mine.synchronizations,
                                    .solution = best.synchronizations,
                                    .limit = few,
                                    .hint = each_step_hint}});

  // A step is too short to need a whole GPU, but one block for all steps is too slow.
  Cells cells(1 << 16);
  const auto call = [&](Simulate simulate) { simulate(cells, 2); };
  grader.require_full_gpu(concat(cells.size(), " cells"), call, yours, solution::simulate,
                          {.sms = 8, .warps_per_sm = 4});
}

void judge(testing::Grader& grader) {
  const Simulate yours = grader.pick(exercise::simulate, solution::simulate);
  for (const int steps : {1, 2, 7}) {
    const auto error_at = [&](std::size_t n) { return Rod(n, steps).error_in(yours); };
    grader.require(concat("correct results after step ", steps),
                   testing::first_fault<std::size_t>({1, 2, 3, 255, 256, 257, 10'007}, error_at),
                   wrong_hint);
  }
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
