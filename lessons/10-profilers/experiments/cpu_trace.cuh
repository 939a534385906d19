// The pipeline on the CPU, timed with host ranges.
#pragma once

#include "stopwatch.cuh"
#include "support/pipeline.cuh"

using namespace stopwatch;

// CPU code is synchronous, so a range contains the work itself. This function also computes the
// expected result for the GPU.
inline Trace trace_the_cpu(Lesson& lesson, OnHost& host) {
  const std::vector<Stage> stages = host.stages();
  Trace trace;
  for (std::size_t k = 0; k < lesson.repeats(9); ++k) {
    const Range frame(trace, "frame on the CPU");
    for (const Stage& stage : stages) {
      const Range range(trace, stage.name);
      stage.run();
    }
  }
  Table table{.title = "The pipeline on the CPU, timed with ranges",
              .size = concat(host.image.size()),
              .id = "cpu-stages"};
  for (const Stage& stage : stages) table.add(stage.name, time_in(trace, Lane::host, stage.name));
  lesson.show(table);
  lesson.say(
      "A timeline shows each stage as its first letter, at least once. S is synchronization.");
  lesson.print("On the CPU, " + timeline(trace, names_of(stages)));
  return trace;
}
