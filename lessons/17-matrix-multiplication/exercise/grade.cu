// Grades exercise 17.
#include "testing/grader.cuh"

#ifdef STOPWATCH_EMULATOR
#include "access_counter.hpp"
#endif

using namespace stopwatch;

namespace exercise {
void cheapest_trips(const float* prices, float* out, std::size_t n);
}
namespace solution {
decltype(exercise::cheapest_trips) cheapest_trips;
}

using Search = decltype(&solution::cheapest_trips);

constexpr std::size_t large_n = 2048;
constexpr std::size_t period = 61;  // The rows repeat after this many, so the CPU has little to do.

std::vector<float> random_prices(std::size_t n) {
  std::vector<float> prices(n * n);
  for (std::size_t i = 0; i < prices.size(); ++i) {
    prices[i] = 1.0F + Random<std::uint16_t>{n}(i % (period * n));
  }
  return prices;
}

struct Flights : testing::Trial<float> {
  explicit Flights(std::size_t n) : Flights(n, random_prices(n)) {}
  Flights(std::size_t n, const std::vector<float>& prices)
      : Trial{
            .size = concat("n = ", n), .expected = std::vector<float>(n * n, INFINITY), .cols = n},
        in(prices),
        work{.bytes_read = in.bytes(), .bytes_written = in.bytes(), .operations = 2 * n * n * n} {
    for (std::size_t row = 0; row < std::min(period, n); ++row) {
      for (std::size_t k = 0; k < n; ++k) {
        for (std::size_t col = 0; col < n; ++col) {
          float& best = expected[row * n + col];
          best = std::min(best, prices[row * n + k] + prices[k * n + col]);
        }
      }
    }
    for (std::size_t i = period * n; i < n * n; ++i) expected[i] = expected[i - period * n];
  }
  void launch(Search search, float* out) const { search(in.data(), out, cols); }

  DeviceArray<float> in;
  Work work;
};

constexpr const char* reuse_hint =
    "Give each thread a square of results, such as 4 x 4. For each k, load its values into two "
    "small arrays first, and then combine every pair.";
constexpr const char* shared_hint =
    "Keep the starter's slices in shared memory, so that a block loads each price from global "
    "memory only once.";
constexpr const char* layout_hint =
    "Do consecutive threads load consecutive floats? If they do, use each loaded value for more "
    "results.";

void judge_speed(testing::Grader& grader, Search yours) {
  grader.race(
      Flights(large_n), yours, solution::cheapest_trips,
      {.when_far = reuse_hint, .when_near = layout_hint, .near_percent = 65, .pass_percent = 85});
}

void judge_counts(testing::Grader& grader, Search yours) {
  const DeviceArray<float> in(large_n * large_n), out(in.size());
  const auto call = [&](Search search) { search(in.data(), out.data(), large_n); };
  grader.require_full_gpu(concat("n = ", large_n), call, yours, solution::cheapest_trips);

#ifdef STOPWATCH_EMULATOR
  emulator::merges_repeated_loads = true;
#endif
  const Flights flights(128);
  const testing::Accesses mine = grader.count_accesses(flights, yours);
  const testing::Accesses best = grader.count_accesses(flights, solution::cheapest_trips);
  const std::size_t results = flights.expected.size();
  // Four consecutive columns per thread count almost twice the bytes, but nvcc merges those loads.
  grader.require_counts(flights.size, {{.name = "load requests",
                                        .yours = mine.loads,
                                        .solution = best.loads,
                                        .limit = best.loads * 3 / 2,
                                        .hint = reuse_hint},
                                       {.name = "global memory requests",
                                        .yours = mine.requests,
                                        .solution = best.requests,
                                        .limit = best.requests * 4,
                                        .hint = shared_hint},
                                       {.name = "bytes loaded per result",
                                        .yours = mine.loaded_bytes / results,
                                        .solution = best.loaded_bytes / results,
                                        .limit = best.loaded_bytes / results * 2,
                                        .minimum = sizeof(float),
                                        .hint = layout_hint}});
  grader.leave_to_gpu("whether the results stay in registers, and the effect of the caches");
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::cheapest_trips, solution::cheapest_trips);
  grader.require_right<Flights, std::size_t>(
      "correct results at edge-case sizes", {1, 2, 15, 16, 17, 33, 63, 64, 65, 129}, yours,
      "A value outside the matrix must be INFINITY, not 0. Does every thread reach each barrier?");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
