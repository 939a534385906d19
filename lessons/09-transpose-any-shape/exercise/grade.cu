// Grades exercise 09.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void mirror(const float* in, float* out, std::size_t rows, std::size_t cols);
}
namespace solution {
decltype(exercise::mirror) mirror;
}

using Mirror = decltype(&solution::mirror);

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
  void launch(Mirror mirror, float* out) const { mirror(in.data(), out, in.size() / cols, cols); }

  DeviceArray<float> in;
  Work work;
};

constexpr const char* narrow_hint =
    "How many threads of a block have work to do? Assign the threads to consecutive elements, "
    "not to tiles or rows.";
constexpr const char* flat_hint =
    "Every thread should also have work when there are only a few long rows. Does the grid need "
    "to depend on the rows at all?";
constexpr const char* sectors_hint =
    "These rows start in the middle of a sector. Divide the output among the warps at sector "
    "boundaries, not at row boundaries.";
constexpr const char* several_hint =
    "Give each thread several elements. Issue all of its loads before its stores, and use one "
    "division for all of them.";

void judge_speed(testing::Grader& grader, Mirror yours) {
  const std::size_t count = large_working_set_bytes() / 2 / (2 * sizeof(float));
  const auto race = [&](Shape shape, const std::string& hint) {
    grader.race(Picture(shape), yours, solution::mirror, {.when_far = hint});
  };
  race({count / 3, 3}, narrow_hint);
  race({3, count / 3}, flat_hint);
  race({count / 4099, 4099}, sectors_hint);
  race({count / 4096, 4096}, several_hint);
}

void judge_counts(testing::Grader& grader, Mirror yours) {
  constexpr std::size_t count = 1 << 23;
  const DeviceArray<float> in(count), out(count);
  const auto judge_threads = [&](Shape shape, const std::string& idle_hint) {
    const auto call = [&](Mirror mirror) { mirror(in.data(), out.data(), shape.rows, shape.cols); };
    grader.require_full_gpu(shape.text(), call, yours, solution::mirror);
    const testing::Estimate mine = testing::estimate([&] { call(yours); });
    const testing::Estimate best = testing::estimate([&] { call(solution::mirror); });
    const bool has_idle_threads = mine.threads > count * 5 / 4;
    grader.require_counts(
        shape.text(),
        {{.name = "threads",
          .yours = mine.threads,
          .solution = best.threads,
          .limit = count / 2,
          .hint = has_idle_threads ? idle_hint : several_hint},
         {.name = "global memory sectors",
          .yours = mine.sectors,
          .solution = best.sectors,
          .limit = best.sectors * 5 / 2,
          .minimum = count / 32,
          .hint =
              "The threads of a warp access floats that are far apart. Give each thread at most "
              "a few consecutive floats."},
         {.name = "sectors written",
          .yours = mine.stored_sectors,
          .solution = best.stored_sectors,
          .limit = best.stored_sectors * 5 / 2,
          .hint = "Each store of a warp fills only a part of its sectors. Store a thread's "
                  "consecutive floats as one float4, or give consecutive floats to consecutive "
                  "threads."}});
  };
  judge_threads({count / 3, 3}, narrow_hint);
  judge_threads({3, count / 3}, flat_hint);
  judge_threads({count / 4096, 4096}, several_hint);

  const Picture odd({8, 4099});
  grader.require_counts(odd.size,
                        {{.name = "partial sector writes",
                          .yours = grader.count_accesses(odd, yours).partial_sectors,
                          .solution = grader.count_accesses(odd, solution::mirror).partial_sectors,
                          .limit = odd.in.size() / 256,
                          .hint = sectors_hint}});
  grader.leave_to_gpu("the cost of divisions, and the effect of the loads in flight");
}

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
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
