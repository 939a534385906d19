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
  void launch(decltype(&solution::filter) filter, float* out) const {
    filter(in.data(), weights.data(), out, expected.size());
  }

  DeviceArray<float> in;
  std::vector<float> weights = sixteenths(taps, in.size() + 1000);
  Work work;
};

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::filter, solution::filter);
  grader.require_right<Signal, std::size_t>(
      "correct results at edge-case sizes",
      {1,   3,   4,   5,    8,    11,   12,   13,   16,   17,
       255, 256, 257, 1024, 2047, 2049, 3072, 3073, 4097, 10'007},
      yours,
      "Input j contributes to output o with weight j - o. Is each such pair used exactly once?");

  if (!grader.gpu_for("the speed")) return;
  grader.race(Signal(large_working_set_bytes() / 64), yours, solution::filter,
              {.when_far = "There is one load per multiply-add. Give each thread several outputs, "
                           "so that each loaded value is used for all of them.",
               .when_near = "Count the loads per multiply-add again. Can you vectorize them, or "
                            "use each value for more outputs?",
               .near_percent = 50,
               .pass_percent = 85});
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
