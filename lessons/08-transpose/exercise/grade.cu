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
  void launch(decltype(&solution::running_sums) running_sums, int* out) const {
    running_sums(in.data(), out, in.size() / cols, cols);
  }

  DeviceArray<int> in;
  Work work;
};

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::running_sums, solution::running_sums);
  std::vector<Shape> shapes;
  for (const std::size_t rows : {1, 31, 33, 127, 128, 129, 257, 1009}) {
    for (const std::size_t cols : {1, 31, 32, 33, 64, 65, 131}) shapes.push_back({rows, cols});
  }
  shapes.insert(shapes.end(), {{3, 2053}, {beyond_grid_y, 1}});
  grader.require_right<Rows>("right on awkward shapes", shapes, yours,
                             "Does the sum carry over from one tile to the next? Is there a "
                             "barrier wherever a thread reads what another wrote?");

  if (!grader.gpu_for("its speed")) return;
  grader.race(Rows({large_working_set_bytes() / 2 / (2 * sizeof(int) * 64), 64}), yours,
              solution::running_sums,
              {.when_far = "A warp's 32 threads are in 32 rows. Let it load and store along a row, "
                           "through a shared tile.",
               .when_near = "Which banks does a warp hit when each thread walks its own row of the "
                            "tile? And are a thread's loads all in flight at once?",
               .near_percent = 15,
               .pass_percent = 70});
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
