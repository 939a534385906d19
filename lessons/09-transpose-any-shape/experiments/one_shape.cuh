// Every step on the shape that --size asks for.
#pragma once

#include "stopwatch.cuh"
#include "support/race.cuh"

using namespace stopwatch;

inline void time_one_shape(Lesson& lesson, Shape shape) {
  const Table table = race(lesson, "Every step", "one-shape", shape, steps);
  lesson.show(table);
  judge_tuned(lesson, {table});
}
