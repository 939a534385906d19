// Lesson 07: why is my char-to-float kernel slow?
// The kernel is memory-bound, so its baseline is a copy that moves the same number of bytes.
#include <bit>

#include "alignment.cuh"
#include "byte_count.cuh"
#include "bytes_in_flight.cuh"
#include "first_attempt.cuh"
#include "predicted_sectors.cuh"
#include "steps.cuh"

void run_experiments(Lesson& lesson) {
  const std::optional<std::size_t> asked = lesson.options().size;
  const std::size_t first_size = asked.value_or(10'240'000);
  first_attempt(lesson, first_size);
  count_in_64_bits(lesson);
  predict_sectors(lesson);
  if (!lesson.gpu_for("the optimization steps, bytes in flight and shifted pointers")) return;

  const std::size_t n = asked.value_or(std::bit_floor(large_working_set_bytes() / 5));
  Table steps = measure_steps(lesson, first_size, "Optimization steps", "steps-small");
  if (!asked) steps = measure_steps(lesson, n, "The same steps on a large input", "steps-large");
  claim_about_steps(lesson, steps);
  vary_bytes_in_flight(lesson, n);
  shift_the_pointers(lesson, n);
}

int main(int argc, char** argv) {
  return run({.name = "07-memory-bound-copy",
              .question = "Why is my char-to-float kernel slow?",
              .size = "elements to convert",
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
