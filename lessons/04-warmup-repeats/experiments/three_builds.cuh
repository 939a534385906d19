// One kernel, optimized, without its store, and in a debug build.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void deleted_or_unoptimised(Lesson& lesson) {
  const Workload job(large_size());
  job.verify([&] { job.launch(); });
  job.verify([&] { job.launch_debug(); });

  Table table{.title = "One kernel's source, compiled three ways",
              .size = concat(job.n),
              .id = "three-builds"};
  table.add("optimised", readings(lesson, [&] { job.launch(); }), job.work()).correct = true;
  table.add("sum never stored", readings(lesson, [&] { job.launch_without_store(); }), job.work());
  table.add("with -G", readings(lesson, [&] { job.launch_debug(); }), job.work()).correct = true;
  lesson.show(table);
  lesson.claim({
      .text = "A kernel that never stores its result loses its loads, and seems to beat "
              "the memory's peak.",
      .held = table["sum never stored"].gbps() > lesson.device().peak_gbps,
      .evidence = concat(fixed(table["sum never stored"].gbps(), 0), " GB/s against a peak of ",
                         fixed(lesson.device().peak_gbps, 0)),
      .otherwise = "This is a debug build, or the card's peak is unknown.",
      .id = "kernel-loads-deleted",
  });
  lesson.claim({
      .text = "The same kernel is much slower in a debug build.",
      .held = debug_fold_has_g() && table.speedup("optimised", "with -G") > 1.5,
      .evidence = table.versus("with -G", "optimised"),
      .otherwise = "Both files had the same flags, or slow memory hides the extra instructions.",
      .id = "debug-is-slow",
  });
}
