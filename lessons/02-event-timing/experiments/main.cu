// Lesson 02: what do CUDA events measure?
// An event is a marker in a stream. The GPU stores a timestamp in it when it reaches the marker.
#include "misuses.cuh"
#include "phases.cuh"
#include "timer_overhead.cuh"

void run_experiments(Lesson& lesson) {
  add_vectors(lesson);
  if (lesson.gpu_for("the timer overhead")) measure_timer_overhead(lesson);
  if (lesson.gpu_for("four ways to misuse events")) misuse_events(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "02-event-timing",
              .question = "What do CUDA events measure?",
              .size = "the number of integers in each vector",
              .repeats = true},
             argc, argv, run_experiments);
}
