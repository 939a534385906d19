// Lesson 09: why is 8191 x 8193 slower than 8192 x 8192, and must it be?
// An odd shape cuts sectors and lines in two, and a thin one leaves tiles empty.
#include "one_shape.cuh"
#include "predictions.cuh"
#include "step_by_step.cuh"

void run_experiments(Lesson& lesson) {
  const std::optional<Shape> asked = lesson.options().shape;
  predict(lesson,
          asked ? std::vector{*asked} : std::vector{square, odd, long_strips, few_cols, few_rows});
  if (!lesson.gpu_for("each step on each shape, beside memcpy and cublas")) return;
  if (!asked) return fix_step_by_step(lesson);
  time_one_shape(lesson, *asked);
}

int main(int argc, char** argv) {
  return run({.name = "09-transpose-any-shape",
              .question = "Why is 8191 x 8193 slower than 8192 x 8192, and must it be?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
