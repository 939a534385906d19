// Lesson 09's speed goals. Each goal is a ratio of two times from the same run.
#include <cmath>

#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"
#include "support/steps.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;

std::vector<Shape> named_shapes() {
  std::vector<Shape> shapes = {{8192, 8192}, {8191, 8193}, {16'385, 16'383}, {10'007, 12'001}};
  for (const Shape tall : std::vector<Shape>{
           {50'257, 768}, {1'000'003, 67}, {4'000'037, 17}, {16'777'259, 3}, {1 << 24, 2}}) {
    shapes.insert(shapes.end(), {tall, {tall.cols, tall.rows}});
  }
  // The largest shape is last, because kernels run slower just after its memory is freed.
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
std::vector<Shape> boundary_shapes() {
  using any_shape::max_tall_cols, any_shape::max_wide_rows;
  std::vector<Shape> shapes;
  for (const std::size_t short_side :
       {std::size_t{1}, max_tall_cols, max_tall_cols + 1, max_wide_rows, max_wide_rows + 1}) {
    const std::size_t long_side = (50'000'000 / short_side) | 1;
    shapes.insert(shapes.end(), {{long_side, short_side}, {short_side, long_side}});
  }
  return shapes;
}

const std::vector<Shape> small_shapes = {{64, 64},     {100, 130},   {256, 256},   {513, 511},
                                         {64, 4096},   {4096, 64},   {1024, 1024}, {1500, 1000},
                                         {2048, 2048}, {3001, 2999}, {4096, 4096}};

// The speed of tuned on one shape, in percent.
struct Score {
  std::string shape;
  double of_memcpy = 0, of_cublas = 0;
  double noise = 0;  // The larger of the spreads of tuned and cublas.
};

// Shows one row per shape. The times themselves are written only to the result files.
std::vector<Score> score(Lesson& lesson, const std::string& title, const std::string& id,
                         const std::vector<Shape>& shapes) {
  const CublasTranspose cublas;
  Table summary{.title = title + ": tuned, in percent of the speed of memcpy and of cublas",
                .id = id + "-summary"};
  std::vector<Score> scores;
  for (const Shape shape : shapes) {
    if (shapes.size() > 1 &&
        work_of(shape).bytes() + large_working_set_bytes() > free_device_bytes()) {
      summary.add(shape.text()).note = "skipped: too large for this GPU";
      continue;
    }
    Table table{.title = title, .size = shape.text(), .id = id};
    table.add("memcpy", measure_memcpy(work_of(shape).bytes(), lesson.settings()));
    const Workload workload(shape);
    table.add("tuned", workload.measure(tuned, lesson.settings()));
    table.add("cublas", workload.measure(cublas, lesson.settings()));
    lesson.record(table);
    scores.push_back(
        {shape.text(), 100 * table.speedup("tuned", "memcpy"),
         100 * table.speedup("tuned", "cublas"),
         std::fmax(table["tuned"].time.spread_percent, table["cublas"].time.spread_percent)});
    summary.add(shape.text())
        .with("of memcpy", scores.back().of_memcpy)
        .with("of cublas", scores.back().of_cublas)
        .note = kernel_name(shape);
  }
  lesson.show(summary);
  return scores;
}

// Claims that `field` reaches `minimum` in every score. With `allow_noise`, the noise is added.
void claim_each(Lesson& lesson, const std::string& id, const std::string& text,
                const std::vector<Score>& scores, double Score::* field, double minimum,
                bool allow_noise = false) {
  std::size_t reached = 0;
  Score worst = scores.at(0);
  for (const Score& one : scores) {
    reached += one.*field + (allow_noise ? one.noise : 0) >= minimum ? 1 : 0;
    if (one.*field < worst.*field) worst = one;
  }
  lesson.claim({
      .text = text,
      .held = reached == scores.size(),
      .evidence = concat(reached, " of ", scores.size(), "; the lowest is ", fixed(worst.*field, 1),
                         "% at ", worst.shape),
      .otherwise = "The goal was set for another GPU or size.",
      .id = id,
  });
}

void claim_large_goals(Lesson& lesson, const std::vector<Score>& scores) {
  claim_each(lesson, "each-against-memcpy",
             "tuned reaches 92% of the speed of memcpy on every large shape in this run.", scores,
             &Score::of_memcpy, 92);
  double logs = 0;
  for (const Score& one : scores) logs += std::log(one.of_memcpy);
  const double mean = std::exp(logs / static_cast<double>(scores.size()));
  lesson.claim({
      .text = "tuned reaches 96% of the speed of memcpy in the geometric mean of those shapes.",
      .held = mean >= 96,
      .evidence = fixed(mean, 1) + "%",
      .otherwise = "The goal was set for another GPU or size.",
      .id = "mean-against-memcpy",
  });
  claim_each(lesson, "each-against-cublas",
             "tuned is never slower than cublas by more than the spread of the samples.", scores,
             &Score::of_cublas, 100, true);
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("tuned compared with memcpy and cublas on many shapes")) return;
  if (const std::optional<Shape> asked = lesson.options().shape) {
    return claim_large_goals(lesson, score(lesson, "One shape", "one", {*asked}));
  }
  const std::vector<Score> small = score(lesson, "Small shapes", "small", small_shapes);
  std::vector<Score> large = score(lesson, "Random shapes", "random", random_shapes());
  for (const Score& one : score(lesson, "Boundaries", "boundaries", boundary_shapes()))
    large.push_back(one);
  for (const Score& one : score(lesson, "Named shapes", "named", named_shapes()))
    large.push_back(one);
  claim_large_goals(lesson, large);
  claim_each(lesson, "small-against-cublas", "On small matrices, tuned is not slower than cublas.",
             small, &Score::of_cublas, 100);
}

int main(int argc, char** argv) {
  return run({.name = "bench-09",
              .question = "Does the tuned transpose reach its speed goals?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, bench);
}
