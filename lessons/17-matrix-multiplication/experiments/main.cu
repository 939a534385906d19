// Lesson 17: how do I make a matrix multiplication fast?
// Steps 1 to 4 reuse loaded values and hide the loads. Steps 5 to 7 also keep every SM busy.
#include "matmul.cuh"
#include "stopwatch/course/goals.hpp"

using namespace stopwatch;

// For each k, a tile needs rows + cols floats, and does rows x cols multiply-adds with them.
double flop_per_byte(unsigned rows, unsigned cols) {
  return 2.0 * rows * cols / (sizeof(float) * (static_cast<double>(rows) + cols));
}

void show_intensities(Lesson& lesson) {
  Table table{.title = "Arithmetic intensity, in FLOP per byte loaded", .id = "loaded-intensities"};
  const auto add = [&](const std::string& name, double from_global, double from_shared) {
    table.add(name).with("from global memory", from_global).with("from shared memory", from_shared);
  };
  table.add("naive").with("from global memory", flop_per_byte(1, 1));
  add("shared tiles", flop_per_byte(tile, tile), flop_per_byte(1, 1));
  add("register tiles", flop_per_byte(block_tile, block_tile),
      flop_per_byte(thread_tile, thread_tile));
  add("pipeline, large tiles", flop_per_byte(LargeTiles::rows, LargeTiles::cols),
      flop_per_byte(LargeTiles::thread_rows, LargeTiles::thread_cols));
  add("pipeline, small tiles", flop_per_byte(SmallTiles::rows, SmallTiles::cols),
      flop_per_byte(SmallTiles::thread_rows, SmallTiles::thread_cols));
  lesson.show(table);
}

Table time_matmuls(Shape shape, const Settings& settings) {
  Table table{.title = "Matrix multiplication steps",
              .size = shape.text(),
              .id = "matmul-steps",
              .bars = Table::Bars::gflops};
  const Matmul matmul(shape);
  for (const Variant& variant : variants)
    table.add(variant.name, matmul.measure(variant.launch, settings)).id = variant.id;
  table.add("cublas", matmul.measure(Cublas(), settings));

  const Limits limits = WorkLimits(work_of(shape), Arithmetic::fp32, settings).limits();
  for (Row& row : table.rows) {
    row.with("% of limit", 100 * verdict_for(row.time.median_us, limits).share);
  }
  return table;
}

void test_matmul_claim(Lesson& lesson, const Table& table, Shape shape) {
  bool each_is_faster = true;
  std::string throughputs = fixed(table[variants.front().name].gflops(), 0);
  for (std::size_t k = 1; k < variants.size() && variants[k].name != "tuned"; ++k) {
    each_is_faster = each_is_faster && table.speedup(variants[k].name, variants[k - 1].name) > 1.02;
    throughputs += ", " + fixed(table[variants[k].name].gflops(), 0);
  }
  lesson.claim({
      .text = "Each of steps 2 to 4 of the matrix multiplication is faster than the previous step.",
      .held = each_is_faster,
      .evidence = throughputs + " GFLOP/s; " + table.versus("tuned", "cublas"),
      .id = "each-step-gains",
      .unless = reason::first_of(
          {reason::when(std::min(shape.rows, shape.cols) < block_tile,
                        "The matrix is too narrow to fill a tile."),
           reason::when(tiles_for(shape.rows, shape.cols, block_tile) <
                            static_cast<unsigned>(lesson.device().multiprocessors),
                        "The matrix has fewer large tiles than the GPU has SMs.")}),
  });
}

Table time_later_steps(Shape shape, const Settings& settings) {
  Table table{.title = "Steps 4 to 7", .size = shape.text(), .id = "later-steps"};
  const Matmul matmul(shape);
  table.add("double buffering", matmul.measure(launch_double_buffering, settings));
  table.add("pipeline", matmul.measure(launch_pipeline<LargeTiles>, settings));
  table.add("tile choice", matmul.measure(launch_tile_choice, settings));
  table.add("tuned", matmul.measure(launch_tuned, settings));
  table.add("cublas", matmul.measure(Cublas(), settings));
  return table;
}

// What steps 5, 6 and 7 gain depends on the size.
void compare_later_steps(Lesson& lesson) {
  Table summary{.title = "Steps 4 to 7, in percent of the speed of cublas",
                .id = "later-steps-summary"};
  const Shape few_tiles = {64, 1024};
  for (const Shape shape : std::vector<Shape>{few_tiles, {512, 512}, {1536, 1536}, {3001, 3001}}) {
    if (!fits_beside_flush(Matmul::device_bytes(shape))) continue;
    const Table table = time_later_steps(shape, lesson.settings());
    lesson.record(table);
    Row& row = summary.add(shape.text());
    for (const Row& step : table.rows) {
      if (step.name != "cublas") row.with(step.name, 100 * table.speedup(step.name, "cublas"));
    }
    if (shape.rows != few_tiles.rows) continue;
    lesson.claim({
        .text = "If a matrix has too few tiles to fill the GPU, splitting K makes it faster.",
        .held = table.speedup("tuned", "tile choice") > 1.1,
        .evidence = table.versus("tuned", "tile choice") + " at " + shape.text(),
        .id = "split-k-gains",
        .unless = reason::first_of(
            {reason::when(
                 !has_async_copies(),
                 "Steps 5 to 7 need code for compute capability 8.0, so tuned runs step 4."),
             reason::when(2 * SmallTiles::tiles(shape.rows, shape.cols) > sm_count(),
                          "This GPU has so few SMs that even this matrix fills most of them.")}),
    });
  }
  lesson.show(summary);
}

void run_experiments(Lesson& lesson) {
  show_intensities(lesson);
  if (!lesson.gpu_for("the speed of each step, compared with cublas")) return;
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 2048, .cols = 2048});
  const Table matmuls = time_matmuls(shape, lesson.settings());
  lesson.show(matmuls);
  if (!lesson.options().shape) compare_later_steps(lesson);
  test_matmul_claim(lesson, matmuls, shape);
}

int main(int argc, char** argv) {
  return run({.name = "17-matrix-multiplication",
              .question = "How do I make a matrix multiplication fast?",
              .size = "A and C in C = A times B, where B is COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, run_experiments);
}
