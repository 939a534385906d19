// Lesson 09's speed goals, as ratios within one run.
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
  // The largest comes last: whatever is timed just after its memory is freed runs slower.
  shapes.push_back({32'768, 32'768});
  return shapes;
}

// From 128 to 512 MiB, either way round, with a short side that is log-uniform from 1 to 8192.
std::vector<Shape> random_shapes() {
  const auto uniform = [](std::size_t i) { return (Random<float>{9}(i) + 1.0) / 2; };
  std::vector<Shape> shapes;
  for (std::size_t k = 0; k < 40; ++k) {
    const std::size_t narrow = std::llround(std::pow(8192, uniform(2 * k)));
    const std::size_t count = std::llround(std::exp2(25 + 2 * uniform(2 * k + 1)));
    const std::size_t broad = std::max(narrow, count / narrow + 1);
    shapes.push_back(k % 2 == 0 ? Shape{broad, narrow} : Shape{narrow, broad});
  }
  return shapes;
}

// Either side of each limit on the short side, where a cliff would hide.
std::vector<Shape> boundary_shapes() {
  using any_shape::most_tall_cols, any_shape::most_wide_rows;
  std::vector<Shape> shapes;
  for (const std::size_t narrow :
       {std::size_t{1}, most_tall_cols, most_tall_cols + 1, most_wide_rows, most_wide_rows + 1}) {
    const std::size_t broad = (50'000'000 / narrow) | 1;
    shapes.insert(shapes.end(), {{broad, narrow}, {narrow, broad}});
  }
  return shapes;
}

const std::vector<Shape> small_shapes = {{64, 64},     {100, 130},   {256, 256},   {513, 511},
                                         {64, 4096},   {4096, 64},   {1024, 1024}, {1500, 1000},
                                         {2048, 2048}, {3001, 2999}, {4096, 4096}};

// In per cent.
struct Score {
  std::string shape;
  double of_memcpy = 0, of_cublas = 0;
  double noise = 0;  // The wider of the spreads of tuned and cublas.
};

// Shows a line for each shape. The times go to the result files.
std::vector<Score> score(Lesson& lesson, const std::string& title, const std::string& id,
                         const std::vector<Shape>& shapes) {
  const CublasTranspose cublas;
  Table summary{.title = title + ": tuned, in per cent of the others' speed",
                .id = id + "-summary"};
  std::vector<Score> scores;
  for (const Shape shape : shapes) {
    if (shapes.size() > 1 &&
        work_of(shape).bytes() + large_working_set_bytes() > free_device_bytes()) {
      summary.add(shape.text()).note = "left out: too large for this card";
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

// Claims that every score's `figure`, with its noise added if that is allowed, reaches `least`.
void claim_each(Lesson& lesson, const std::string& id, const std::string& text,
                const std::vector<Score>& scores, double Score::* figure, double least,
                bool allow_noise = false) {
  std::size_t reached = 0;
  Score worst = scores.at(0);
  for (const Score& one : scores) {
    reached += one.*figure + (allow_noise ? one.noise : 0) >= least ? 1 : 0;
    if (one.*figure < worst.*figure) worst = one;
  }
  lesson.claim({
      .text = text,
      .held = reached == scores.size(),
      .evidence = concat(reached, " of ", scores.size(), "; the least is ", fixed(worst.*figure, 1),
                         "% at ", worst.shape),
      .otherwise = "The goal was set for another card or size.",
      .id = id,
  });
}

void judge_large(Lesson& lesson, const std::vector<Score>& scores) {
  claim_each(lesson, "each-against-memcpy",
             "tuned reaches 92% of the speed of memcpy on each large shape here.", scores,
             &Score::of_memcpy, 92);
  double logs = 0;
  for (const Score& one : scores) logs += std::log(one.of_memcpy);
  const double mean = std::exp(logs / static_cast<double>(scores.size()));
  lesson.claim({
      .text = "In the geometric mean it reaches 96%.",
      .held = mean >= 96,
      .evidence = fixed(mean, 1) + "%",
      .otherwise = "The goal was set for another card or size.",
      .id = "mean-against-memcpy",
  });
  claim_each(lesson, "each-against-cublas",
             "It is never behind cublas by more than the samples' spread.", scores,
             &Score::of_cublas, 100, true);
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("transposes of many shapes: tuned against memcpy and cublas")) return;
  if (const std::optional<Shape> asked = lesson.options().shape) {
    return judge_large(lesson, score(lesson, "One shape", "one", {*asked}));
  }
  const std::vector<Score> small = score(lesson, "Small shapes", "small", small_shapes);
  std::vector<Score> large = score(lesson, "Random shapes", "random", random_shapes());
  for (const Score& one : score(lesson, "Boundaries", "boundaries", boundary_shapes()))
    large.push_back(one);
  for (const Score& one : score(lesson, "Named shapes", "named", named_shapes()))
    large.push_back(one);
  judge_large(lesson, large);
  claim_each(lesson, "small-against-cublas", "On small matrices it is not slower than cublas.",
             small, &Score::of_cublas, 100);
}

int main(int argc, char** argv) {
  return run({.name = "bench-09",
              .question = "Does it reach its speed goals?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, bench);
}
