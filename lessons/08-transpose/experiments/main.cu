// Lesson 08: how do I make a matrix transpose fast?
// A transpose moves the same bytes as a copy, so only the order of its accesses can make it slower.
#include "steps.cuh"

// 8192 x 8192. If that is too large for this GPU, both sides are halved until it is not.
Shape default_shape(const Lesson& lesson) {
  Shape shape{.rows = 8192, .cols = 8192};
  while (lesson.has_gpu() && work_of(shape).bytes() > large_working_set_bytes()) {
    shape = {.rows = shape.rows / 2, .cols = shape.cols / 2};
  }
  return shape;
}

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(default_shape(lesson));
  compare_steps(lesson, shape);
}

int main(int argc, char** argv) {
  return run({.name = "08-transpose",
              .question = "How do I make a matrix transpose fast?",
              .size = "the matrix",
              .size_is_shape = true,
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
