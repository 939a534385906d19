// Lesson 02: what do CUDA events measure?
// An event is a marker in a stream. The GPU stamps it with the time when it gets there.
#include "event_floor.cuh"
#include "misuses.cuh"
#include "phases.cuh"

void run_experiments(Lesson& lesson) {
  add_vectors(lesson);
  if (lesson.gpu_for("the event floor")) find_the_floor(lesson);
  if (lesson.gpu_for("four ways to misuse events")) misuse_events(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "02-event-timing",
              .question = "What do CUDA events measure?",
              .size = "ints in each vector",
              .repeats = true},
             argc, argv, run_experiments);
}
