// Each step of kernels/, against a device-to-device copy and CUB.
#pragma once

#include "stopwatch.cuh"
#include "support/variants.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

inline Table climb_the_ladder(Lesson& lesson, std::size_t n, const std::string& title,
                              const std::string& id) {
  Table table{.title = title, .size = concat(n), .id = id};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  const Workload workload(n);
  for (const auto& [name, launch] : variants) {
    table.add(name, workload.measure(launch, lesson.settings()));
  }
  table.add("cub", workload.measure(launch_cub, lesson.settings()));
  lesson.show(table);
  return table;
}

inline void judge_the_ladder(Lesson& lesson, const Table& table) {
  const std::string otherwise =
      "The size is small, or this card's memory is slow enough to hide the difference.";
  std::string best = "blocks of 1024";
  for (const char* other : {"blocks of 256", "blocks of 128"}) {
    if (table.us(other) < table.us(best)) best = other;
  }
  lesson.claim({
      .text = "On fast memory, one element a thread stays under 80% of a copy at all three block "
              "sizes.",
      .held = table.speedup(best, "memcpy") < 0.8,
      .evidence = table.versus(best, "memcpy"),
      .otherwise = otherwise,
      .id = "naive-is-slow",
  });
  lesson.claim({
      .text = "Giving each thread 16 or 128 elements in a row makes it slower.",
      .held = table.speedup("blocks of 256", "16 in a row") > 1.2 &&
              table.speedup("blocks of 256", "128 in a row") > 1.2,
      .evidence = table.versus("16 in a row", "blocks of 256") + "; " +
                  table.versus("128 in a row", "blocks of 256"),
      .otherwise = otherwise,
      .id = "consecutive-is-slower",
  });
  lesson.claim({
      .text = "The same work, interleaved, is over twice as fast.",
      .held = table.speedup("16 interleaved", "16 in a row") > 2,
      .evidence = table.versus("16 interleaved", "16 in a row"),
      .otherwise = otherwise,
      .id = "interleaved-is-faster",
  });
  lesson.claim({
      .text = "Wide accesses reach 90% of a copy of the same traffic, so little is left to gain.",
      .held = table.speedup("wide", "memcpy") > 0.9,
      .evidence = table.versus("wide", "memcpy"),
      .otherwise = "The size is small, or this card writes more slowly than it reads.",
      .id = "vectorized-nears-copy",
  });
  lesson.claim({
      .text = "With a large L2, reading the same bytes in bursts gains a few per cent more.",
      .held = table.speedup("tuned", "streaming") > 1.02,
      .evidence = table.versus("tuned", "streaming"),
      .otherwise = "The size is small, or this card's L2 is too small for long bursts.",
      .id = "bursts-gain",
  });
}
