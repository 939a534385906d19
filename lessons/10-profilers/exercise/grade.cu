// Grades exercise 10.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void gaps_below_peak(const int* raw, int* gaps, int* peak, std::size_t n);
}
namespace solution {
decltype(exercise::gaps_below_peak) gaps_below_peak;
}

using Gaps = decltype(&solution::gaps_below_peak);

// The highest value is at the start, in the middle or at the end, depending on n.
std::vector<int> sensor_values(std::size_t n) {
  std::vector<int> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = Random<std::uint16_t>{n}(i) % 60'000;
  values[n % 3 * (n - 1) / 2] = 65'535 - static_cast<int>(n % 1000);
  return values;
}

struct Sensor : testing::Trial<int> {
  explicit Sensor(std::size_t n)
      : Trial{.size = concat("n = ", n), .expected = sensor_values(n)}, raw(expected) {
    for (int& value : expected) {
      for (const int gain : {5, 7, 9, 11}) value = value * (gain + 1) / gain + gain;
    }
    const int highest = *std::max_element(expected.begin(), expected.end());
    for (int& value : expected) value = highest - value;
  }
  void launch(Gaps function, int* out) const { function(raw.data(), out, peak.data(), raw.size()); }

  DeviceArray<int> raw, peak{std::vector{INT32_MAX}};
  Work work{};  // Empty, because the reader should find out how many bytes must move.
};

void judge_speed(testing::Grader& grader, Gaps yours) {
  grader.race(
      Sensor(large_working_set_bytes() / 2 / (2 * sizeof(int))), yours, solution::gaps_below_peak,
      {.when_far =
           "One kernel takes most of the time. Find it with a profiler, and look at its grid size.",
       .when_near = "Profile it again, and look at the copies too. Is every stage necessary?",
       .near_percent = 50,
       .pass_percent = 80});
}

void judge_counts(testing::Grader& grader, Gaps yours) {
  constexpr std::size_t n = 1 << 23;
  const DeviceArray<int> raw(n), gaps(n), peak(1);
  CUDA_CHECK(cudaMemsetAsync(raw.data(), 0, raw.bytes()));
  const auto call = [&](Gaps function) { function(raw.data(), gaps.data(), peak.data(), n); };
  const auto estimate_for = [&](Gaps function) {
    return testing::estimate([&] { call(function); });
  };
  grader.require_full_gpu(concat("n = ", n), call, yours, solution::gaps_below_peak);
  grader.require_counts(
      concat("n = ", n),
      {{.name = "global atomics",
        .yours = estimate_for(yours).global_atomics,
        .solution = estimate_for(solution::gaps_below_peak).global_atomics,
        .limit = n / 4,
        .hint = "Atomics on one address are serialized. Let each thread find the highest of many "
                "values first: a few thousand blocks are enough to fill a GPU."}});

  // At a small size, a thread has only one value, and any loop would look coalesced.
  const auto copied_by = [&](Gaps function) {
    return testing::count_transfers([&] { estimate_for(function); }).copied_bytes;
  };
  const auto moved_by = [&](Gaps function) {  // A copy reads and writes each byte.
    return 32 * estimate_for(function).sectors + 2 * copied_by(function);
  };
  const std::size_t best = moved_by(solution::gaps_below_peak);
  grader.require_counts(
      concat("n = ", n),
      {{.name = "bytes read and written",
        .yours = moved_by(yours),
        .solution = best,
        .limit = best * 11 / 10,
        .minimum = 3 * raw.bytes(),
        .hint = copied_by(yours) >= raw.bytes()
                    ? "A copy reads and writes the whole array. Is every stage necessary?"
                    : "How often does each value move, and is every access coalesced?"}});
  grader.leave_to_gpu("the time of each stage, in a profiler's trace");
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::gaps_below_peak, solution::gaps_below_peak);
  grader.require_right<Sensor, std::size_t>(
      "correct results at edge-case sizes", {1, 2, 255, 256, 257, 1023, 1025, 10'007, 600'011},
      yours, "`peak` must start at zero, and it must be final before any gap is computed.");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
