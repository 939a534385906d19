// Lesson 11: is my kernel memory-bound or compute-bound?
// Its arithmetic intensity determines which roof applies, and so how much faster it could be.
#include "matmul.cuh"
#include "stopwatch/course/goals.hpp"
#include "sweep.cuh"

using namespace stopwatch;

Table time_matmuls(Shape shape, const Settings& settings) {
  Table table{.title = "Matrix multiplication steps",
              .size = shape.text(),
              .id = "matmul-steps",
              .bars = Table::Bars::gflops};
  const Matmul matmul(shape);
  for (const Variant& variant : variants)
    table.add(variant.name, matmul.measure(variant.launch, settings)).id = variant.id;
  table.add("cublas", matmul.measure(Cublas(), settings));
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
          {reason::when(std::min(shape.rows, shape.cols) < big_tile,
                        "The matrix is too narrow to fill a tile."),
           reason::when(tiles_for(shape.rows, shape.cols, big_tile) <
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

Work add_work(std::size_t n) {
  return {.bytes_read = 8 * n, .bytes_written = 4 * n, .operations = n};
}

void show_intensities(Lesson& lesson, Shape shape) {
  Table table{.title = "Arithmetic intensity, in FLOP per byte", .id = "intensities"};
  table.add("add").with("minimum bytes", intensity_of(add_work(1)));
  table.add(shape.text() + " GEMM").with("minimum bytes", intensity_of(work_of(shape))).id = "gemm";
  lesson.show(table);
}

struct Sum {
  __host__ __device__ float operator()(std::size_t i) const { return Floats{1}(i) + Floats{2}(i); }
};

Table time_add(const Settings& settings) {
  const std::size_t n = large_working_set_bytes() / 16;
  Table table{.title = "Elementwise kernels", .size = concat(n), .id = "elementwise"};
  const DeviceArray<float> a(n), b(n), out(n);
  fill(a.span(), Floats{1});
  fill(b.span(), Floats{2});
  table.add("add", measure([&] { launch_add(a.data(), b.data(), out.data(), n); }, add_work(n),
                           settings, matches(out.span(), Sum{})));
  return table;
}

void test_add_claim(Lesson& lesson, const Table& table, const Roofs& roofs) {
  const double percent =
      100 * table["add"].gflops() / roofs.gflops_at(intensity_of(table["add"].work));
  lesson.claim({
      .text =
          "add is memory-bound: it is far below the compute roof, but close to the memory roof.",
      .held = table["add"].gflops() < roofs.gflops / 20 && percent > 85,
      .evidence = concat(fixed(100 * table["add"].gflops() / roofs.gflops, 1),
                         "% of the compute roof, and ", fixed(percent, 1), "% of the memory roof"),
      .id = "add-is-memory-bound",
  });
}

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 2048, .cols = 2048});
  show_intensities(lesson, shape);
  if (!lesson.gpu_for("the two roofs, and the speed of each kernel")) return;

  // This runs first, so that a size that does not fit in memory fails immediately.
  const Table matmuls = time_matmuls(shape, lesson.settings());
  const Roofs roofs = find_roofs(lesson);
  const Table elementwise = time_add(lesson.settings());
  lesson.show(elementwise);
  lesson.show(matmuls);

  if (!lesson.options().shape) compare_later_steps(lesson);
  test_add_claim(lesson, elementwise, roofs);
  test_matmul_claim(lesson, matmuls, shape);
}

int main(int argc, char** argv) {
  return run({.name = "11-roofline",
              .question = "Is my kernel memory-bound or compute-bound?",
              .size = "A and C in C = A times B, where B is COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, run_experiments);
}
