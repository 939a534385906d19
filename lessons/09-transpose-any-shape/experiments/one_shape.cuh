// Times every optimization step on the shape that is given with --size.
#pragma once

#include "stopwatch.cuh"
#include "support/compare.cuh"

using namespace stopwatch;

inline void time_one_shape(Lesson& lesson, Shape shape) {
  const Table table = compare_steps(lesson, "Every step", "one-shape", shape, steps);
  lesson.show(table);
  claim_tuned_speed(lesson, {table});
}
