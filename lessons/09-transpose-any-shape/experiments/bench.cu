// Lesson 09's speed goals. Each goal is a ratio of two times from the same run.
#include <bit>
#include <cmath>

#include "steps.cuh"
#include "stopwatch/course/goals.hpp"
#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;

std::vector<Shape> named_shapes() {
  std::vector<Shape> shapes = {{8192, 8192}, {8191, 8193}, {16'385, 16'383}, {10'007, 12'001}};
  for (const Shape tall : std::vector<Shape>{
           {50'257, 768}, {1'000'003, 67}, {4'000'037, 17}, {16'777'259, 3}, {1 << 24, 2}}) {
    shapes.insert(shapes.end(), {tall, {tall.cols, tall.rows}});
  }
  // The largest shapes are last, because kernels run slower just after their memory is freed.
  shapes.push_back({32'768, 32'768});
  return shapes;
}

// Tall and wide matrices of 128 to 512 MiB. The short side is log-uniform from 1 to 8192.
std::vector<Shape> random_shapes() {
  const auto uniform = [](std::size_t i) { return (Random<float>{9}(i) + 1.0) / 2; };
  std::vector<Shape> shapes;
  for (std::size_t k = 0; k < 40; ++k) {
    const std::size_t short_side = std::llround(std::pow(8192, uniform(2 * k)));
    const std::size_t count = std::llround(std::exp2(25 + 2 * uniform(2 * k + 1)));
    const std::size_t long_side = std::max(short_side, count / short_side + 1);
    shapes.push_back(k % 2 == 0 ? Shape{long_side, short_side} : Shape{short_side, long_side});
  }
  return shapes;
}

// Shapes on both sides of each limit where tuned changes kernels. The speed could drop there.
// 102 and 103 are no such limit, but stored result files have those rows to compare with.
std::vector<Shape> boundary_shapes() {
  using any_shape::max_long_cols, any_shape::max_tall_cols, any_shape::max_wide_rows,
      any_shape::min_huge_side;
  std::vector<Shape> shapes;
  for (const std::size_t short_side : std::vector<std::size_t>{
           1, max_tall_cols, max_tall_cols + 1, 102, 103, max_wide_rows, max_wide_rows + 1,
           max_long_cols, max_long_cols + 1, min_huge_side - 1, min_huge_side + 1}) {
    const std::size_t long_side = (50'000'000 / short_side) | 1;
    shapes.insert(shapes.end(), {{long_side, short_side}, {short_side, long_side}});
  }
  return shapes;
}

const std::vector<Shape> small_shapes = {{64, 64},     {100, 130},   {256, 256},   {513, 511},
                                         {64, 4096},   {4096, 64},   {1024, 1024}, {1500, 1000},
                                         {2048, 2048}, {3001, 2999}, {4096, 4096}};

// Tall and wide matrices of 128 MiB or more, whose short side is 32 to 256.
std::vector<Shape> narrow_shapes() {
  std::vector<Shape> shapes;
  for (const std::size_t short_side : {32, 33, 48, 64, 67, 100, 128, 129, 200, 255, 256}) {
    const std::size_t even = blocks_for(1 << 25, 32 * short_side) * std::size_t{32};
    for (const std::size_t long_side : {even, 3 * even + 1, 2 * std::bit_ceil(even)}) {
      shapes.insert(shapes.end(), {{long_side, short_side}, {short_side, long_side}});
    }
  }
  return shapes;
}

// Matrices of 4 GB and more, with odd sides.
const std::vector<Shape> huge_shapes = {{32'001, 32'003}, {100'003, 15'001}, {40'001, 50'001}};

// The speed of tuned on each shape. The noise is the larger of the spreads of tuned and cublas.
struct Scores {
  std::vector<Score> of_memcpy{}, of_cublas{};
};

// Adds to `scores`, and shows one row per shape. The times are written only to the result files.
void score(Lesson& lesson, const std::string& title, const std::string& id,
           const std::vector<Shape>& shapes, Scores& scores) {
  const CublasTranspose cublas;
  Table summary{.title = title + ": tuned, in percent of the speed of memcpy and of cublas",
                .id = id + "-summary"};
  for (const Shape shape : shapes) {
    if (shapes.size() > 1 && !fits_beside_flush(work_of(shape).bytes())) {
      summary.add(shape.text()).note = "skipped: too large for this GPU";
      continue;
    }
    Table table{.title = title, .size = shape.text(), .id = id};
    table.add("memcpy", measure_memcpy(work_of(shape).bytes(), lesson.settings()));
    const Workload workload(shape);
    table.add("tuned", workload.measure(tuned, lesson.settings()));
    table.add("cublas", workload.measure(cublas, lesson.settings()));
    lesson.record(table);
    scores.of_memcpy.push_back({shape.text(), 100 * table.speedup("tuned", "memcpy")});
    scores.of_cublas.push_back(
        {shape.text(), 100 * table.speedup("tuned", "cublas"),
         std::fmax(table["tuned"].time.spread_percent, table["cublas"].time.spread_percent)});
    summary.add(shape.text())
        .with("of memcpy", scores.of_memcpy.back().percent)
        .with("of cublas", scores.of_cublas.back().percent)
        .note = kernel_name(shape);
  }
  lesson.show(summary);
}

void claim_large_goals(Lesson& lesson, const Scores& scores) {
  claim_goal(
      lesson,
      each_reaches("each-against-memcpy",
                   "tuned reaches 92% of the speed of memcpy on every large shape in this run.",
                   scores.of_memcpy, 92));
  claim_goal(lesson,
             mean_reaches(
                 "mean-against-memcpy",
                 "tuned reaches 96% of the speed of memcpy in the geometric mean of those shapes.",
                 scores.of_memcpy, 96));
  claim_goal(
      lesson,
      each_reaches("each-against-cublas",
                   "tuned is never slower than cublas by more than the spread of the samples.",
                   scores.of_cublas, 100, true));
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("tuned compared with memcpy and cublas on many shapes")) return;
  Scores small_scores, narrow, large, huge;
  if (const std::optional<Shape> asked = lesson.options().shape) {
    score(lesson, "One shape", "one", {*asked}, large);
    return claim_large_goals(lesson, large);
  }
  score(lesson, "Small shapes", "small", small_shapes, small_scores);
  score(lesson, "Short sides of 32 to 256", "narrow", narrow_shapes(), narrow);
  score(lesson, "Random shapes", "random", random_shapes(), large);
  score(lesson, "Boundaries", "boundaries", boundary_shapes(), large);
  score(lesson, "Named shapes", "named", named_shapes(), large);
  score(lesson, "Odd sides, 4 GB and more", "huge", huge_shapes, huge);
  claim_large_goals(lesson, large);
  claim_goal(lesson, each_reaches("small-against-cublas",
                                  "On small matrices, tuned is not slower than cublas.",
                                  small_scores.of_cublas, 100));
  claim_goal(
      lesson,
      each_reaches("narrow-against-memcpy",
                   "With a short side of 32 to 256, tuned reaches 94% of the speed of memcpy.",
                   narrow.of_memcpy, 94));
  if (huge.of_memcpy.empty()) return;
  claim_goal(lesson,
             each_reaches("huge-against-memcpy",
                          "From 4 GB, with odd sides, tuned reaches 93% of the speed of memcpy.",
                          huge.of_memcpy, 93));
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-09",
                    .question = "Does the tuned transpose reach its speed goals?",
                    .size = "the matrix",
                    .size_is_shape = true,
                    .repeats = true},
                   argc, argv, bench);
}
