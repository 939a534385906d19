// Lesson 11's speed goals. Each one compares measurements from the same run.
#include "support/with_cublas.cuh"
#include "support/workload.cuh"
#include "sweep.cuh"

using namespace stopwatch;

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the two roofs, and the comparison of tuned with cublas")) return;
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 4096, .cols = 4096});
  const Matmul matmul(shape);
  Table table{.title = "Matrix multiplication", .size = shape.text(), .id = "goal"};
  table.add("cublas", matmul.measure(Cublas(), lesson.settings()));
  table.add("tuned", matmul.measure(launch_tuned, lesson.settings()));
  lesson.show(table);
  lesson.claim(table.goal("tuned", 80, "cublas"));
  if (lesson.options().shape) return;

  const Table sweep = sweep_steps(lesson.settings());
  lesson.show(sweep);
  test_sweep_claims(lesson, sweep);
}

int main(int argc, char** argv) {
  return run({.name = "bench-11",
              .question = "Do the kernels reach their speed goals?",
              .size = "the result of the matrix multiplication",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, bench);
}
