// Grades exercise 08.
#include <numeric>

#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void running_sums(const int* in, int* out, std::size_t rows, std::size_t cols);
}
namespace solution {
decltype(exercise::running_sums) running_sums;
}

using RunningSums = decltype(&solution::running_sums);

constexpr std::size_t beyond_grid_y = std::size_t{65'536} * 128 + 1;

std::vector<int> small_numbers(std::size_t count) {
  const std::vector<short> values = random_values<short>(count, count);
  return {values.begin(), values.end()};
}

struct Rows : testing::Trial<int> {
  explicit Rows(Shape at)
      : Trial{.size = at.text(),
              .expected = small_numbers(at.count()),
              .cols = at.cols,
              .too_long_for_host = at.rows == beyond_grid_y},
        in(expected),
        work{.bytes_read = in.bytes(), .bytes_written = in.bytes()} {
    for (int* row = expected.data(); row < expected.data() + at.count(); row += cols)
      std::partial_sum(row, row + cols, row);
  }
  void launch(RunningSums running_sums, int* out) const {
    running_sums(in.data(), out, in.size() / cols, cols);
  }

  DeviceArray<int> in;
  Work work;
};

constexpr const char* coalescing_hint =
    "The 32 threads of a warp access 32 different rows. Let each warp load and store along one "
    "row, and pass the data through a tile in shared memory.";
constexpr const char* banks_hint =
    "Which banks does a warp access when each thread reads its own row of the tile?";
constexpr const char* lanes_hint =
    "Only a few threads of a warp add at the same time. Give each thread its own row of the tile.";

void judge_speed(testing::Grader& grader, RunningSums yours) {
  grader.race(Rows({large_working_set_bytes() / 2 / (2 * sizeof(int) * 64), 64}), yours,
              solution::running_sums,
              {.when_far = coalescing_hint,
               .when_near = concat(banks_hint,
                                   " Also check that each thread has several loads in "
                                   "flight at the same time."),
               .near_percent = 25,
               .pass_percent = 70});
}

// The limit on conflicts allows 4-way conflicts in the sums, as in a tile that is padded for int4.
void judge_counts(testing::Grader& grader, RunningSums yours) {
  const Rows rows({512, 64});
  const testing::Accesses mine = grader.count_accesses(rows, yours);
  const testing::Accesses best = grader.count_accesses(rows, solution::running_sums);
  grader.require_counts(rows.size, {{.name = "global memory sectors",
                                     .yours = mine.sectors,
                                     .solution = best.sectors,
                                     .limit = best.sectors * 3 / 2,
                                     .minimum = rows.work.bytes() / 32,
                                     .hint = coalescing_hint},
                                    {.name = "shared memory bank conflicts",
                                     .yours = mine.bank_conflicts,
                                     .solution = best.bank_conflicts,
                                     .limit = rows.in.size() / 4,
                                     .hint = banks_hint},
                                    {.name = "load requests",
                                     .yours = mine.loads,
                                     .solution = best.loads,
                                     .limit = rows.in.size() * 3 / 4,
                                     .hint = lanes_hint}});

  const Shape large{1 << 17, 64};
  const DeviceArray<int> in(large.count()), out(large.count());
  const auto call = [&](RunningSums sums) { sums(in.data(), out.data(), large.rows, large.cols); };
  grader.require_full_gpu(large.text(), call, yours, solution::running_sums);
}

void judge(testing::Grader& grader) {
  const RunningSums yours = grader.pick(exercise::running_sums, solution::running_sums);
  std::vector<Shape> shapes;
  for (const std::size_t rows : {1, 31, 33, 127, 128, 129, 257, 1009}) {
    for (const std::size_t cols : {1, 31, 32, 33, 64, 65, 131}) shapes.push_back({rows, cols});
  }
  shapes.insert(shapes.end(), {{3, 2053}, {beyond_grid_y, 1}});
  grader.require_right<Rows>("correct results for edge-case shapes", shapes, yours,
                             "Does the sum carry over from one tile to the next? Is there a "
                             "__syncthreads() before a thread reads what another thread wrote?");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
