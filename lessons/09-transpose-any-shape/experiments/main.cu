// Lesson 09: why is 8191 x 8193 slower than 8192 x 8192?
// With an odd shape, the rows are misaligned. With a tall or wide shape, most threads are idle.
#include "steps.cuh"
#include "stopwatch/course/conditions.hpp"
#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;

constexpr Shape square{8192, 8192}, odd{8191, 8193}, long_cols{120'001, 515};
constexpr Shape few_cols{16'777'259, 3}, few_rows{3, 16'777'259};

// Calculates from the shape how many threads of plain tiles have work. This needs no GPU.
void predict(Lesson& lesson, const std::vector<Shape>& shapes) {
  Table table{.title = "Predictions for plain tiles, and the kernel that tuned chooses",
              .id = "predictions"};
  for (const Shape shape : shapes) {
    table.add(shape.text()).with("tile area used, %", percent_used(shape)).note =
        kernel_name(shape);
  }
  lesson.show(table);
}

Table compare_steps(Lesson& lesson, const std::string& title, const std::string& id, Shape shape,
                    const std::vector<Step>& candidates) {
  Table table{.title = title, .size = shape.text(), .id = id};
  table.add("memcpy", measure_memcpy(work_of(shape).bytes(), lesson.settings()));
  const Workload workload(shape);
  table.add("cublas", workload.measure(CublasTranspose(), lesson.settings()));
  for (const Step& step : candidates) {
    table.add(step.name, workload.measure(step, lesson.settings())).id = step.id;
  }
  lesson.show(table);
  return table;
}

// A column of tiles reads and writes 64 floats per row.
std::string unless_order_gains(const Device& gpu, std::size_t rows) {
  const std::size_t column_bytes = rows * 2 * 64 * sizeof(float);
  return reason::when(column_bytes < 0.9 * static_cast<double>(gpu.l2_bytes),
                      "A column of tiles moves " + bytes_text(column_bytes) +
                          ", which fits in this GPU's L2 cache, so the order matters little.");
}

// Reordered blocks go across up to 128 tiles of 64 x 64 floats. The extra rows that the tiles below
// them load must still be in the L2 cache.
std::string unless_cache_holds_tile_row(const Device& gpu) {
  constexpr std::size_t row_bytes = sizeof(float) * 2 * 128 * 64 * 64;
  return reason::when(gpu.l2_bytes < 2 * row_bytes,
                      "The kernel's block order was chosen for an L2 cache of at least " +
                          bytes_text(2 * row_bytes) + ", and this GPU has " +
                          bytes_text(gpu.l2_bytes) + ".");
}

void claim_tuned_speed(Lesson& lesson, const std::vector<Table>& tables) {
  const Table& worst =
      *std::min_element(tables.begin(), tables.end(), [](const Table& a, const Table& b) {
        return a.speedup("tuned", "memcpy") < b.speedup("tuned", "memcpy");
      });
  Claim claim = worst.goal("tuned", 90, "memcpy");
  claim.unless = reason::first_of(
      {reason::small_size(worst["memcpy"]), unless_cache_holds_tile_row(lesson.device())});
  lesson.claim(claim);
}

void claim_speedup(Lesson& lesson, const Table& table, const Step& after, const Step& before,
                   double min_speedup, const std::string& text, const std::string& unless) {
  lesson.claim({
      .text = text,
      .held = table.speedup(after.name, before.name) > min_speedup,
      .evidence = table.versus(after.name, before.name) + " at " + table.size,
      .id = table.id + "-gains",
      .unless = unless,
  });
}

// Times each optimization step on a shape that needs it.
void time_each_step(Lesson& lesson) {
  const Table squares =
      compare_steps(lesson, "A square matrix", "square", square, {plain_tiles, tuned});
  const Table sectors = compare_steps(lesson, "Misaligned output rows", "odd", odd,
                                      {plain_tiles, aligned_stores, tuned});
  const Table order = compare_steps(lesson, "Block order", "long-strips", long_cols, steps);
  const Table tall = compare_steps(lesson, "A tall matrix", "tall", few_cols, steps);
  const Table wide = compare_steps(lesson, "A wide matrix", "wide", few_rows, {plain_tiles, tuned});

  // On an H100, plain tiles move 9.3 bytes per cycle on each SM if the output rows are misaligned,
  // and at most 1.8 if the matrix has only three rows or columns.
  const Device& gpu = lesson.device();
  claim_speedup(lesson, sectors, aligned_stores, plain_tiles, 1.1,
                "Aligned stores are more than 10% faster, although each block loads more rows.",
                reason::memory_hides(gpu, 9.3, 1.1));
  claim_speedup(lesson, order, reordered_blocks, aligned_stores, 1.05,
                "With many rows, it is faster to order the blocks from left to right.",
                unless_order_gains(gpu, long_cols.rows));
  claim_speedup(lesson, tall, tuned, reordered_blocks, 2,
                "On a tall matrix, the tall kernel is more than twice as fast as square tiles.",
                reason::memory_hides(gpu, 1.8, 2));
  claim_speedup(lesson, wide, tuned, plain_tiles, 2,
                "On a wide matrix, the wide kernel is more than twice as fast as square tiles.",
                reason::memory_hides(gpu, 1.8, 2));
  claim_tuned_speed(lesson, {squares, sectors, order, tall, wide});
}

void run_experiments(Lesson& lesson) {
  const std::optional<Shape> asked = lesson.options().shape;
  predict(lesson,
          asked ? std::vector{*asked} : std::vector{square, odd, long_cols, few_cols, few_rows});
  if (!lesson.gpu_for("the time of each step on each shape, compared with memcpy and cublas"))
    return;
  if (!asked) return time_each_step(lesson);
  claim_tuned_speed(lesson, {compare_steps(lesson, "Every step", "one-shape", *asked, steps)});
}

int main(int argc, char** argv) {
  return run({.name = "09-transpose-any-shape",
              .question = "Why is 8191 x 8193 slower than 8192 x 8192?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
