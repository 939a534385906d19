// Lesson 09: why is 8191 x 8193 slower than 8192 x 8192?
// With an odd shape, the rows are misaligned. With a tall or wide shape, most threads are idle.
#include "one_shape.cuh"
#include "predictions.cuh"
#include "step_by_step.cuh"

void run_experiments(Lesson& lesson) {
  const std::optional<Shape> asked = lesson.options().shape;
  predict(lesson,
          asked ? std::vector{*asked} : std::vector{square, odd, long_cols, few_cols, few_rows});
  if (!lesson.gpu_for("the time of each step on each shape, compared with memcpy and cublas"))
    return;
  if (!asked) return time_each_step(lesson);
  time_one_shape(lesson, *asked);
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
