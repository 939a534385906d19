// Grades exercise 11.
#include <numeric>

#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void filter(const float* in, const float* weights, float* out, std::size_t n);
}
namespace solution {
decltype(exercise::filter) filter;
}

using Filter = decltype(&solution::filter);

constexpr std::size_t taps = 128;

// Multiples of 1/16 from -8 to 8, so that a float sum is exact in any order.
std::vector<float> sixteenths(std::size_t count, std::uint64_t seed) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = Random<std::int8_t>{seed}(i) / 16.0F;
  return values;
}

struct Signal : testing::Trial<float> {
  explicit Signal(std::size_t n) : Signal(n, sixteenths(n + taps - 1, n)) {}
  Signal(std::size_t n, const std::vector<float>& values)
      : Trial{.size = concat("n = ", n), .expected = std::vector<float>(n)},
        in(values),
        work{.bytes_read = in.bytes(),
             .bytes_written = n * sizeof(float),
             .operations = 2 * n * taps} {
    for (std::size_t i = 0; i < n; ++i)
      expected[i] = std::inner_product(weights.begin(), weights.end(), &values[i], 0.0F);
  }
  void launch(Filter filter, float* out) const {
    filter(in.data(), weights.data(), out, expected.size());
  }

  DeviceArray<float> in;
  std::vector<float> weights = sixteenths(taps, in.size() + 1000);
  Work work;
};

constexpr const char* reuse_hint =
    "There is one load per multiply-add. Give each thread several outputs, so that each loaded "
    "value is used for all of them.";
constexpr const char* vectorizing_hint =
    "Count the loads per multiply-add again. Can you vectorize them, or use each value for more "
    "outputs?";

void judge_speed(testing::Grader& grader, Filter yours) {
  grader.race(Signal(large_working_set_bytes() / 64), yours, solution::filter,
              {.when_far = reuse_hint,
               .when_near = vectorizing_hint,
               .near_percent = 50,
               .pass_percent = 85});
}

// The loads limit this kernel, even though a cache or shared memory serves almost all of them.
void judge_counts(testing::Grader& grader, Filter yours) {
  constexpr std::size_t n = 1 << 20;
  const DeviceArray<float> in(n + taps - 1), out(n);
  const std::vector<float> weights = sixteenths(taps, 1);
  const auto call = [&](Filter filter) { filter(in.data(), weights.data(), out.data(), n); };
  grader.require_full_gpu(concat("n = ", n), call, yours, solution::filter);
  const testing::Estimate mine = testing::estimate([&] { call(yours); });
  const testing::Estimate best = testing::estimate([&] { call(solution::filter); });

  std::string hint = mine.loads >= n * taps / 32 ? reuse_hint : vectorizing_hint;
  if (mine.bank_conflicts > mine.loads / 2) {
    hint =
        "Your loads from shared memory have bank conflicts. Load float4 values, or give each "
        "thread an odd number of outputs.";
  }
  grader.require_counts(concat("n = ", n), {{.name = "bytes loaded per output",
                                             .yours = mine.loaded_bytes / n,
                                             .solution = best.loaded_bytes / n,
                                             .limit = best.loaded_bytes / n * 3 / 2,
                                             .minimum = sizeof(float),
                                             .hint = hint}});
  grader.leave_to_gpu("whether the sums stay in registers, and how near the roof the kernel is");
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::filter, solution::filter);
  grader.require_right<Signal, std::size_t>(
      "correct results at edge-case sizes",
      {1,   3,   4,   5,    8,    11,   12,   13,   16,   17,
       255, 256, 257, 1024, 2047, 2049, 3072, 3073, 4097, 10'007},
      yours,
      "Input j contributes to output o with weight j - o. Is each such pair used exactly once?");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
