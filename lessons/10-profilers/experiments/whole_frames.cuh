// The pipeline on the GPU, timed as a whole.
#pragma once

#include "stopwatch.cuh"
#include "support/pipeline.cuh"

using namespace stopwatch;

// All that a timer can say. It comes first, because tracing has a cost of its own.
inline void time_whole_frames(Lesson& lesson, const OnDevice& gpu, const OnHost& host) {
  Table table{.title = "Whole frames on the GPU, untraced",
              .size = concat(host.image.size()),
              .id = "whole-frames"};
  for (const Counter& counter : std::vector<Counter>{before_fix, after_fix}) {
    const std::vector<Stage> stages = gpu.stages(counter);
    table.add(counter.name,
              measure([&] { run_all(stages); }, {}, lesson.settings(), gpu.gives(host.result)));
  }
  lesson.show(table);
  lesson.claim({
      .text = "Mending the one kernel that the trace points to speeds up the whole frame.",
      .held = table.speedup(after_fix.name, before_fix.name) > 1.2,
      .evidence = table.versus(after_fix.name, before_fix.name),
      .otherwise = "The image is small, or the link is so slow that the copies hide the kernel.",
      .id = "fix-speeds-up-frame",
  });
}
