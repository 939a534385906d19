// clock() misses a sleep, and adds up the time of busy threads.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void time_the_host(Lesson& lesson) {
  const auto sleep = [] {
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(known_us));
  };
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  const auto serial = [] { compute_on(1); };
  const auto parallel = [&] { compute_on(threads); };

  Table table{.title = concat("A sleep of ", time_text(known_us),
                              ", then one job on 1 thread and on ", threads),
              .id = "host-work"};
  table.add("steady_clock, sleep", readings(lesson, steady_clock_us, sleep));
  table.add("clock(), sleep", readings(lesson, c_clock_us, sleep));
  table.add("steady_clock, serial", readings(lesson, steady_clock_us, serial));
  table.add("clock(), serial", readings(lesson, c_clock_us, serial));
  table.add("steady_clock, parallel", readings(lesson, steady_clock_us, parallel));
  table.add("clock(), parallel", readings(lesson, c_clock_us, parallel));
  lesson.show(table);

  const double true_speedup = table.speedup("steady_clock, parallel", "steady_clock, serial");
  const double clock_speedup = table.speedup("clock(), parallel", "clock(), serial");
  lesson.claim({
      .text = "clock() does not see a sleep.",
      .held = table.us("clock(), sleep") < known_us / 10,
      .evidence = table.versus("clock(), sleep", "steady_clock, sleep"),
      .otherwise = "This platform's clock() counts wall time, as MSVC's does.",
      .id = "clock-misses-sleep",
  });
  lesson.claim({
      .text = "clock() adds up busy threads, so it hides a real speed-up.",
      .held = true_speedup > 1.3 * clock_speedup,
      .evidence = concat(threads, " threads are ", three_digits(true_speedup),
                         "x as fast as one by steady_clock, and ", three_digits(clock_speedup),
                         "x by clock()"),
      .otherwise = "No second core was free, or this clock() counts wall time.",
      .id = "clock-adds-threads",
  });
}
