// The host compiler deletes a loop whose result is not used.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void deleted_on_the_host(Lesson& lesson) {
  const std::vector<unsigned> values(1 << 22, 1);
  const auto sum_up = [&] {
    unsigned sum = 0;
    for (const unsigned value : values) sum += value;
    return sum;
  };
  [[maybe_unused]] volatile unsigned kept = 0;

  Table table{
      .title = "Summing on the host", .size = concat(values.size()), .id = "host-dead-code"};
  table.add("result dropped",
            sample(lesson.repeats(21), [&] { return wall_us([&] { sum_up(); }); }));
  table.add("result kept",
            sample(lesson.repeats(21), [&] { return wall_us([&] { kept = sum_up(); }); }));
  lesson.show(table);
  lesson.claim({
      .text = "The host's optimiser deletes a loop whose result is not used.",
      .held = table.speedup("result dropped", "result kept") > 100,
      .evidence = table.versus("result dropped", "result kept"),
      .otherwise = "The host code was built without optimisation.",
      .id = "host-loop-deleted",
  });
}
