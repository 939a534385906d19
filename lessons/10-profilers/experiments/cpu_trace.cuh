// The pipeline on the CPU, timed by its ranges.
#pragma once

#include "stopwatch.cuh"
#include "support/pipeline.cuh"

using namespace stopwatch;

// On the CPU a range holds the work itself. This also makes the answer that the GPU must give.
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
  Table table{.title = "The pipeline on the CPU, by its ranges",
              .size = concat(host.image.size()),
              .id = "cpu-stages"};
  for (const Stage& stage : stages) table.add(stage.name, time_in(trace, Lane::host, stage.name));
  lesson.show(table);
  lesson.say("A timeline draws each stage as its initial, at least once. W is the host's wait.");
  lesson.print("On the CPU, " + timeline(trace, names_of(stages)));
  return trace;
}
