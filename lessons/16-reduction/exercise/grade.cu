// Grades exercise 16.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void dot(const float* a, const float* b, std::size_t n, float* result);
}
namespace solution {
decltype(exercise::dot) dot;
}

using Dot = decltype(&solution::dot);

// -3, -1, 1 or 3. No sum of their products rounds, so every order gives the same result.
std::vector<float> small_integers(std::size_t n, std::uint64_t seed) {
  std::vector<float> values = random_values<float>(n, seed);
  for (float& value : values) value = 2 * std::floor(2 * value) + 1;
  return values;
}

struct Vectors : testing::Trial<float> {
  explicit Vectors(std::size_t n) : Vectors(small_integers(n, n), small_integers(n, n + 1)) {}
  Vectors(const std::vector<float>& first, const std::vector<float>& second)
      : Trial{.size = concat("n = ", first.size()), .expected = {0}},
        a(first),
        b(second),
        work{.bytes_read = 2 * a.bytes()} {
    for (std::size_t i = 0; i < first.size(); ++i) expected[0] += first[i] * second[i];
  }
  void launch(Dot dot, float* result) const { dot(a.data(), b.data(), a.size(), result); }

  DeviceArray<float> a, b;
  Work work;
};

constexpr const char* atomics_hint =
    "Atomics on one address are serialized. Add the products within each thread and each warp "
    "first.";
constexpr const char* fewer_warps_hint =
    "One atomic per warp is still too many, because there are so many warps. Launch one wave of "
    "blocks with a grid-stride loop, or add the sums of each block first.";
constexpr const char* loads_hint =
    "Let each thread add many products in a grid-stride loop, in which neighboring threads read "
    "neighboring elements.";

void judge_speed(testing::Grader& grader, Dot yours) {
  grader.race(
      Vectors(large_working_set_bytes() / 16), yours, solution::dot,
      {.when_far = atomics_hint, .when_near = loads_hint, .near_percent = 10, .pass_percent = 80});
}

void judge_counts(testing::Grader& grader, Dot yours) {
  constexpr std::size_t n = 1 << 23;
  const DeviceArray<float> a(n), b(n), result(1);
  const auto call = [&](Dot dot) { dot(a.data(), b.data(), n, result.data()); };
  grader.require_full_gpu(concat("n = ", n), call, yours, solution::dot);
  const testing::Estimate mine = testing::estimate([&] { call(yours); });
  const testing::Estimate best = testing::estimate([&] { call(solution::dot); });
  const bool adds_in_warps = mine.global_atomics <= mine.threads / 32;
  grader.require_counts(concat("n = ", n),
                        {{.name = "global atomics",
                          .yours = mine.global_atomics,
                          .solution = best.global_atomics,
                          .limit = n / 256,
                          .hint = adds_in_warps ? fewer_warps_hint : atomics_hint},
                         {.name = "shared memory atomics",
                          .yours = mine.shared_atomics,
                          .solution = best.shared_atomics,
                          .limit = n / 16,
                          .hint = atomics_hint},
                         {.name = "threads",
                          .yours = mine.threads,
                          .solution = best.threads,
                          .limit = n / 3,
                          .hint = loads_hint},
                         {.name = "global memory sectors",
                          .yours = mine.sectors,
                          .solution = best.sectors,
                          .limit = best.sectors * 5 / 2,
                          .minimum = n / 8,
                          .hint = loads_hint}});
}

void judge(testing::Grader& grader) {
  const Dot yours = grader.pick(exercise::dot, solution::dot);
  grader.require_right<Vectors, std::size_t>(
      "correct results at edge-case sizes",
      {1, 2, 3, 5, 31, 33, 255, 257, 1023, 1025, 4097, 30'011}, yours,
      "Does each product reach the result exactly once? Check the last elements, the sum of every "
      "warp, and that the result starts at zero.");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
