// Lesson 04: why run it once first, and then a hundred times?
// Each part finds one way for a careful reading to be wrong. The last hands them all to measure().
#include "after_idle.cuh"
#include "first_launches.cuh"
#include "first_touch.cuh"
#include "host_dead_code.cuh"
#include "loop_or_samples.cuh"
#include "measure_warnings.cuh"
#include "three_builds.cuh"
#include "warm_or_cold.cuh"

void run_experiments(Lesson& lesson) {
  if (lesson.options().size) {  // The other parts need the sizes that they choose.
    if (lesson.gpu_for("warm against cold at that size")) warm_or_cold(lesson);
    return;
  }
  if (lesson.gpu_for("the context, and each kernel's first launch")) first_launches(lesson);
  first_touch(lesson);
  if (lesson.gpu_for("a cold cache and idle clocks")) wake_from_idle(lesson);
  if (lesson.gpu_for("one run, a loop and samples")) one_or_a_hundred(lesson);
  if (lesson.gpu_for("warm against cold, and how to evict")) warm_or_cold(lesson);
  deleted_on_the_host(lesson);
  if (lesson.gpu_for("a deleted kernel and a debug build")) deleted_or_unoptimised(lesson);
  if (lesson.gpu_for("stopwatch::measure and its warnings")) leave_it_to_measure(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "04-warmup-repeats",
              .question = "Why run it once first, and then a hundred times?",
              .size = "run only warm against cold, on so many 4-byte elements",
              .repeats = true},
             argc, argv, run_experiments);
}
