// Lesson 11: is my kernel bound by memory or by arithmetic?
// Count its operations for each byte. That picks the roof, and the roof says how much is left.
#include "elementwise.cuh"
#include "intensities.cuh"
#include "matmul_steps.cuh"
#include "sweep.cuh"
#include "verdicts.cuh"

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 2048, .cols = 2048});
  count(lesson, shape);
  if (!lesson.gpu_for("the two roofs, and each kernel's place under them")) return;

  const Table products = time_products(shape, lesson.settings());  // First: it may not fit.
  std::vector<Mark> marks;
  const Roofs roofs = find_roofs(lesson, marks);
  const Table streaming = time_streaming_kernels(lesson.settings());
  lesson.show(streaming);
  lesson.show(products);

  std::vector<Row> kernels = streaming.rows;
  kernels.insert(kernels.end(), products.rows.begin(), products.rows.end());
  place_on_chart(lesson, kernels, roofs, marks);
  judge_add(lesson, streaming, roofs);
  judge_products(lesson, products);
}

int main(int argc, char** argv) {
  return run({.name = "11-roofline",
              .question = "Is my kernel bound by memory or by arithmetic?",
              .size = "the product's result, which is ROWSxCOLS times COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, run_experiments);
}
