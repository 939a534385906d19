// Lesson 08: what do coalescing and bank conflicts cost?
// A transpose moves the same bytes as a copy, so all that it loses is lost to their order.
#include "steps.cuh"

// 8192 x 8192, or the largest square power of two that suits this GPU.
Shape usual_shape(const Lesson& lesson) {
  Shape shape{.rows = 8192, .cols = 8192};
  while (lesson.has_gpu() && work_of(shape).bytes() > large_working_set_bytes()) {
    shape = {.rows = shape.rows / 2, .cols = shape.cols / 2};
  }
  return shape;
}

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(usual_shape(lesson));
  compare_steps(lesson, shape);
}

int main(int argc, char** argv) {
  return run({.name = "08-transpose",
              .question = "What do coalescing and bank conflicts cost?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
