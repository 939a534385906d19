// Lesson 01: can I time a kernel with clock()?
// Each clock times work whose duration is known, so a wrong measurement is easy to see.
#include "device_clock.cuh"
#include "failed_launch.cuh"
#include "host_work.cuh"
#include "next_step.cuh"
#include "one_kernel.cuh"
#include "resolution.cuh"
#include "ticks.cuh"

void run_experiments(Lesson& lesson) {
  if (lesson.gpu_for("timing one kernel with each host clock")) time_a_kernel(lesson);
  if (lesson.gpu_for("a small copy whose time includes a kernel")) time_the_next_step(lesson);
  if (lesson.gpu_for("a launch that fails without a message")) time_a_failed_launch(lesson);
  time_the_host(lesson);
  convert_ticks(lesson);
  find_resolutions(lesson);
  if (lesson.gpu_for("clock64() inside a kernel")) count_device_cycles(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "01-clock-pitfalls",
              .question = "Can I time a kernel with clock()?",
              .repeats = true},
             argc, argv, run_experiments);
}
