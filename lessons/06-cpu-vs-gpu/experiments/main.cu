// Lesson 06: when does the GPU pay off?
// When it saves more time than the trip there and back costs, against a CPU that is trying.
#include "add.cuh"
#include "break_even.cuh"
#include "counts.cuh"
#include "host_pointers.cuh"
#include "multiply.cuh"

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 1024, .cols = 1024});
  OnHost product(product_job(shape));
  OnHost sum(sum_job(shape));
  count(lesson, {sum.job, product.job});
  compare_adds(lesson, sum);
  compare_multiplications(lesson, product);
  if (!lesson.options().shape) sweep(lesson);
  if (lesson.gpu_for("a kernel that is handed host pointers")) hand_over_host_pointers(lesson, sum);
}

int main(int argc, char** argv) {
  return run({.name = "06-cpu-vs-gpu",
              .question = "When does the GPU pay off?",
              .size = "the result, which in the product is ROWSxCOLS times COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, run_experiments);
}
