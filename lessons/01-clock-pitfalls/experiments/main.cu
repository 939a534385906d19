// Lesson 01: can I time a kernel with clock()?
// Every clock here times work whose length is known, so a wrong reading shows at a glance.
#include "device_clock.cuh"
#include "failed_launch.cuh"
#include "host_work.cuh"
#include "next_step.cuh"
#include "one_kernel.cuh"
#include "resolution.cuh"
#include "ticks.cuh"

void run_experiments(Lesson& lesson) {
  if (lesson.gpu_for("a kernel of known length, on each host clock")) time_a_kernel(lesson);
  if (lesson.gpu_for("a small copy billed for a kernel")) blame_the_next_step(lesson);
  if (lesson.gpu_for("a launch that fails unnoticed")) time_a_failed_launch(lesson);
  time_the_host(lesson);
  mistake_ticks(lesson);
  find_resolutions(lesson);
  if (lesson.gpu_for("clock64() on the device")) count_device_cycles(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "01-clock-pitfalls",
              .question = "Can I time a kernel with clock()?",
              .repeats = true},
             argc, argv, run_experiments);
}
