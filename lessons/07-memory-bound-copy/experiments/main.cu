// Lesson 07: why is my char-to-float kernel slow, and when am I done?
// It does no arithmetic to speak of, so it is done when it moves its bytes as fast as a copy.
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
  if (!lesson.gpu_for("each step beside memcpy and cub; bytes in flight; shifted pointers")) return;

  const std::size_t n = asked.value_or(std::bit_floor(large_working_set_bytes() / 5));
  Table ladder = climb_the_ladder(lesson, first_size, "One idea a step", "steps-small");
  if (!asked)
    ladder = climb_the_ladder(lesson, n, "The same steps, far above the L2's size", "steps-large");
  judge_the_ladder(lesson, ladder);
  vary_bytes_in_flight(lesson, n);
  shift_the_pointers(lesson, n);
}

int main(int argc, char** argv) {
  return run({.name = "07-memory-bound-copy",
              .question = "Why is my char-to-float kernel slow, and when am I done?",
              .size = "elements to convert",
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
