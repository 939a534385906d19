// Compares each kernel in kernels/ with a device-to-device copy and with CUB.
#pragma once

#include "stopwatch.cuh"
#include "support/variants.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

inline Table measure_steps(Lesson& lesson, std::size_t n, const std::string& title,
                           const std::string& id) {
  Table table{.title = title, .size = concat(n), .id = id};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  const Workload workload(n);
  for (const auto& [name, launch, row_id] : variants) {
    table.add(name, workload.measure(launch, lesson.settings())).id = row_id;
  }
  table.add("cub", workload.measure(launch_cub, lesson.settings()));
  lesson.show(table);
  return table;
}

inline void claim_about_steps(Lesson& lesson, const Table& table) {
  const std::string otherwise =
      "The size is small, or this GPU's memory is so slow that it hides the difference.";
  std::string best = "blocks of 1024";
  for (const char* other : {"blocks of 256", "blocks of 128"}) {
    if (table.us(other) < table.us(best)) best = other;
  }
  lesson.claim({
      .text = "On a GPU with fast memory, one element per thread stays below 80% of a copy's speed "
              "at all three block sizes.",
      .held = table.speedup(best, "memcpy") < 0.8,
      .evidence = table.versus(best, "memcpy"),
      .otherwise = otherwise,
      .id = "naive-is-slow",
  });
  lesson.claim({
      .text = "Giving each thread 16 or 128 consecutive elements makes the kernel slower.",
      .held = table.speedup("blocks of 256", "16 consecutive") > 1.2 &&
              table.speedup("blocks of 256", "128 consecutive") > 1.2,
      .evidence = table.versus("16 consecutive", "blocks of 256") + "; " +
                  table.versus("128 consecutive", "blocks of 256"),
      .otherwise = otherwise,
      .id = "consecutive-is-slower",
  });
  lesson.claim({
      .text = "Interleaved elements are more than twice as fast as consecutive elements.",
      .held = table.speedup("16 interleaved", "16 consecutive") > 2,
      .evidence = table.versus("16 interleaved", "16 consecutive"),
      .otherwise = otherwise,
      .id = "interleaved-is-faster",
  });
  lesson.claim({
      .text = "Vectorized loads and stores reach 90% of a copy's speed.",
      .held = table.speedup("vectorized", "memcpy") > 0.9,
      .evidence = table.versus("vectorized", "memcpy"),
      .otherwise = "The size is small, or this GPU writes more slowly than it reads.",
      .id = "vectorized-nears-copy",
  });
  lesson.claim({
      .text = "With a large L2 cache, prefetching in bursts gains a few percent more.",
      .held = table.speedup("tuned", "streaming") > 1.02,
      .evidence = table.versus("tuned", "streaming"),
      .otherwise = "The size is small, or this GPU's L2 cache is too small for long bursts.",
      .id = "bursts-gain",
  });
}
