// Lesson 11's speed goals, as ratios within one run.
#include "support/with_cublas.cuh"
#include "support/workload.cuh"
#include "sweep.cuh"

using namespace stopwatch;

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the sweep against the two roofs, and tuned against cublas")) return;
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 4096, .cols = 4096});
  const Product product(shape);
  Table table{.title = "Matrix product", .size = shape.text(), .id = "goal"};
  table.add("cublas", product.measure(Cublas(), lesson.settings()));
  table.add("tuned", product.measure(launch_tuned, lesson.settings()));
  lesson.show(table);
  lesson.claim(table.goal("tuned", 80, "cublas"));
  if (lesson.options().shape) return;

  const Table sweep = sweep_steps(lesson.settings());
  lesson.show(sweep);
  judge_sweep(lesson, sweep);
}

int main(int argc, char** argv) {
  return run({.name = "bench-11",
              .question = "Does it reach its speed goals?",
              .size = "the product's result",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, bench);
}
