// Grades exercise 09.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void mirror(const float* in, float* out, std::size_t rows, std::size_t cols);
}
namespace solution {
decltype(exercise::mirror) mirror;
}

constexpr std::size_t beyond_grid_y = std::size_t{65'536} * 128 + 1;

struct Picture : testing::Trial<float> {
  explicit Picture(Shape at)
      : Trial{.size = at.text(),
              .expected = random_values<float>(at.count(), at.rows),
              .cols = at.cols,
              .too_long_for_host = at.count() == beyond_grid_y},
        in(expected),
        work{.bytes_read = in.bytes(), .bytes_written = in.bytes()} {
    for (float* row = expected.data(); row < expected.data() + at.count(); row += cols)
      std::reverse(row, row + cols);
  }
  void launch(decltype(&solution::mirror) mirror, float* out) const {
    mirror(in.data(), out, in.size() / cols, cols);
  }

  DeviceArray<float> in;
  Work work;
};

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::mirror, solution::mirror);
  std::vector<Shape> shapes;
  for (const std::size_t rows : {1, 2, 63, 64, 65, 347}) {
    for (const std::size_t cols : {1, 2, 3, 4, 5, 63, 64, 65, 131}) shapes.push_back({rows, cols});
  }
  shapes.insert(shapes.end(), {{3, 10'007}, {10'007, 3}, {beyond_grid_y, 1}, {1, beyond_grid_y}});
  grader.require_right<Picture>("correct results for edge-case shapes", shapes, yours,
                                "The consecutive elements of one thread can be in different rows. "
                                "In a narrow matrix, each of them can be in its own row.");

  if (!grader.gpu_for("the speed")) return;
  const std::size_t count = large_working_set_bytes() / 2 / (2 * sizeof(float));
  const auto race = [&](Shape shape, const std::string& hint) {
    grader.race(Picture(shape), yours, solution::mirror, {.when_far = hint});
  };
  race({count / 3, 3},
       "How many threads of a block have work to do? Assign the threads to consecutive elements, "
       "not to a square tile.");
  race({3, count / 3},
       "Every thread should also have work when there are only a few long rows. Does the grid need "
       "to depend on the rows at all?");
  race({count / 4099, 4099},
       "These rows start in the middle of a sector. Divide the output among the warps at sector "
       "boundaries, not at row boundaries.");
  race({count / 4096, 4096},
       "Give each thread several elements. Issue all of its loads before its stores, and use one "
       "division for all of them.");
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
