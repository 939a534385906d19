// Lesson 17's speed goals. Each one compares measurements from the same run.
#include <cmath>
#include <set>

#include "matmul.cuh"
#include "stopwatch/course/goals.hpp"

using namespace stopwatch;

// Times cuBLAS before and after tuned, so that clock throttling favors neither.
Table compare_with_cublas(const std::string& id, Shape shape, const Settings& settings) {
  const Matmul matmul(shape);
  Table table{.title = "Matrix multiplication",
              .size = shape.text(),
              .id = id,
              .bars = Table::Bars::gflops};
  table.add("cublas", matmul.measure(Cublas(), settings));
  table.add("tuned", matmul.measure(launch_tuned, settings));
  table.add("cublas again", matmul.measure(Cublas(), settings));
  return table;
}

double percent_of_cublas(const Table& table) {
  return 100 * std::sqrt(table.speedup("tuned", "cublas") * table.speedup("tuned", "cublas again"));
}

std::vector<Shape> squares(const std::set<std::size_t>& sides) {
  std::vector<Shape> shapes;
  shapes.reserve(sides.size());
  for (const std::size_t side : sides) shapes.push_back({side, side});
  return shapes;
}

// Shows one row per size. The times are written only to the result files.
std::vector<Score> score(Lesson& lesson, const std::string& title, const std::string& id,
                         const std::vector<Shape>& shapes) {
  Table summary{.title = title + ": tuned, in percent of the speed of cublas",
                .id = id + "-summary"};
  std::vector<Score> scores;
  for (const Shape shape : shapes) {
    const std::string size = shape.rows == shape.cols ? concat(shape.rows) : shape.text();
    Row& row = summary.add(size);
    if (!fits_beside_flush(Matmul::device_bytes(shape))) {
      row.note = "skipped: too large for this GPU";
      continue;
    }
    const Table table = compare_with_cublas(id, shape, lesson.settings());
    lesson.record(table);
    const double percent = percent_of_cublas(table);
    row.with("tuned, TFLOP/s", table["tuned"].gflops() / 1e3).with("of cublas", percent);
    scores.push_back({size, percent});
  }
  lesson.show(summary);
  return scores;
}

void compare_at_listed_sizes(Lesson& lesson) {
  const std::vector<Score> scores =
      score(lesson, "Square matrices", "sizes",
            squares({512,  600,  768,  1000, 1024, 1280, 1536, 1801, 2048, 2500,
                     2560, 3001, 3072, 3500, 4096, 4097, 5000, 6001, 7168, 8192}));
  if (scores.empty()) return;
  claim_goal(
      lesson,
      each_reaches("each-against-cublas",
                   "tuned reaches 90% of the speed of cublas at each of these sizes.", scores, 90));
  claim_goal(lesson,
             mean_reaches("mean-against-cublas",
                          "tuned is as fast as cublas in the geometric mean of these sizes.",
                          scores, 100));
}

// Listed sizes are mostly round numbers, which are easier. These are log-uniform from 512 to 8192.
void compare_at_random_sizes(Lesson& lesson) {
  std::set<std::size_t> sides;
  for (std::size_t i = 0; sides.size() < 40; ++i) {
    sides.insert(std::llround(2048 * std::pow(4, Random<float>{11}(i))));
  }
  const std::vector<Score> scores = score(lesson, "Random sizes", "random", squares(sides));
  if (scores.empty()) return;
  claim_goal(lesson, each_reaches("random-against-cublas",
                                  "tuned reaches 90% of the speed of cublas at each random size.",
                                  scores, 90));
}

// A and C have about a million rows, and 8 to 64 columns.
void compare_at_narrow_shapes(Lesson& lesson) {
  std::vector<Shape> shapes;
  for (const std::size_t cols : {8, 12, 13, 20, 32, 33, 40, 64}) {
    shapes.insert(shapes.end(), {{1'000'003, cols}, {1 << 20, cols}});
  }
  const std::vector<Score> scores = score(lesson, "Tall and narrow matrices", "narrow", shapes);
  if (scores.empty()) return;
  claim_goal(lesson, each_reaches("narrow-against-cublas",
                                  "tuned reaches 90% of the speed of cublas at each narrow shape.",
                                  scores, 90));
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the comparison of tuned with cublas")) return;
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 4096, .cols = 4096});
  const Table table = compare_with_cublas("goal", shape, lesson.settings());
  lesson.show(table);
  claim_goal(lesson, table.goal("tuned", 90, "cublas"));
  if (lesson.options().shape) return;

  compare_at_listed_sizes(lesson);
  compare_at_random_sizes(lesson);
  compare_at_narrow_shapes(lesson);
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-17",
                    .question = "Does the tuned matrix multiplication reach its speed goals?",
                    .size = "the result of the matrix multiplication",
                    .size_is_shape = true,
                    .repeats = true},
                   argc, argv, bench);
}
