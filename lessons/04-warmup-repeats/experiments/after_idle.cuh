// The first launches after the GPU was idle, with a cold cache.
#pragma once

#include <thread>

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void wake_from_idle(Lesson& lesson) {
  const Workload job(small_size(lesson));
  job.verify([&] { job.launch(); });
  Evictor(lesson.device().l2_bytes).by_reading();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));

  Table table{.title = "A loaded kernel, after 300 ms of idling with its data out of the cache",
              .size = concat(job.n),
              .id = "after-idle"};
  for (int i = 1; i <= 1000; ++i) {
    const double us = once_us([&] { job.launch(); });
    if (i <= 3 || i == 10 || i == 100 || i == 1000) {
      table.add(concat("launch ", i), summarise({us})).with("MHz", std::round(gpu_clock_mhz()));
    }
  }
  lesson.show(table);
  lesson.claim({
      .text = "The first launch on cold data is slower than later ones, even with its code loaded.",
      .held = table.speedup("launch 1000", "launch 1") > 1.1,
      .evidence = table.versus("launch 1", "launch 1000"),
      .otherwise = "The event floor hides so small a cache, or the data was not evicted.",
      .id = "cold-first-launch",
  });
}
