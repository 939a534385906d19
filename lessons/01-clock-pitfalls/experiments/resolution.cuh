// The resolution of each host clock.
#pragma once

#include "stopwatch.cuh"
#include "support/known_kernel.cuh"

using namespace stopwatch;

inline void find_resolutions(Lesson& lesson) {
  Table table{.title = "The resolution of each clock", .id = "resolution"};
  for (const NamedClock& clock : host_clocks) {
    const auto step_us = [&] { return resolution_us(clock.read_us); };
    table.add(clock.name, sample(lesson.repeats(usual_repeats), step_us)).note = clock.counts;
  }
  lesson.show(table);
}
