// Times one kernel in three builds: optimized, without its store, and with -G.
#pragma once

#include "stopwatch.cuh"
#include "support/samples.cuh"

using namespace stopwatch;

inline void compare_three_builds(Lesson& lesson) {
  const Workload job(large_size());
  job.verify([&] { job.launch(); });
  job.verify([&] { job.launch_debug(); });

  Table table{.title = "The same kernel, compiled in three ways",
              .size = concat(job.n),
              .id = "three-builds"};
  table.add("optimized", take_samples(lesson, [&] { job.launch(); }), job.work()).correct = true;
  table.rows.back().id = "optimised";
  table.add("sum never stored", take_samples(lesson, [&] { job.launch_without_store(); }),
            job.work());
  table.add("with -G", take_samples(lesson, [&] { job.launch_debug(); }), job.work()).correct =
      true;
  lesson.show(table);
  lesson.claim({
      .text = "If a kernel never stores its result, the compiler removes its loads, and it seems "
              "to exceed the theoretical bandwidth.",
      .held = table["sum never stored"].gbps() > lesson.device().peak_gbps,
      .evidence = concat(fixed(table["sum never stored"].gbps(), 0), " GB/s, theoretical ",
                         fixed(lesson.device().peak_gbps, 0), " GB/s"),
      .otherwise = "This is a debug build, or the GPU's theoretical bandwidth is unknown.",
      .id = "kernel-loads-deleted",
  });
  lesson.claim({
      .text = "The same kernel is much slower in a debug build.",
      .held = debug_fold_has_g() && table.speedup("optimized", "with -G") > 1.5,
      .evidence = table.versus("with -G", "optimized"),
      .otherwise = "Both files had the same flags, or slow memory hides the extra instructions.",
      .id = "debug-is-slow",
  });
}
