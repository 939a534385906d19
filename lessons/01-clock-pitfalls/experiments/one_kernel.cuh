// Times one kernel with each host clock, with and without synchronization.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline bool is_about(double us, double expected_us) { return std::abs(us / expected_us - 1) < 0.1; }

inline void time_a_kernel(Lesson& lesson) {
  launch_and_wait();  // The first launch is slow for reasons of its own: lesson 04.

  Table table{.title = concat("One kernel of ", time_text(known_us), ", five readings"),
              .id = "one-kernel"};
  table.add("steady_clock, no wait", readings(lesson, steady_clock_us, launch));
  table.add("steady_clock, wait", readings(lesson, steady_clock_us, launch_and_wait));
  table.add("clock(), no wait", readings(lesson, c_clock_us, launch));

  // The same wait twice: first the thread polls the GPU, then it sleeps until it is woken.
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  table.add("clock(), spinning wait", readings(lesson, c_clock_us, launch_and_wait));
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  table.add("clock(), blocking wait", readings(lesson, c_clock_us, launch_and_wait));
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
  lesson.show(table);

  lesson.claim({
      .text = "Without a wait, a host clock times the launch and not the kernel.",
      .held = table.us("steady_clock, no wait") < known_us / 10,
      .evidence = table.versus("steady_clock, no wait", "steady_clock, wait"),
      .otherwise = "Launches block here: CUDA_LAUNCH_BLOCKING=1, or a profiler.",
      .id = "no-sync-times-launch",
  });
  lesson.claim({
      .text = "With a wait, steady_clock reads the kernel's length to within 10%.",
      .held = is_about(table.us("steady_clock, wait"), known_us),
      .evidence = concat(time_text(table.us("steady_clock, wait")), " for a kernel of ",
                         time_text(known_us)),
      .otherwise = "Another program shares the card.",
      .id = "sync-times-kernel",
  });
  lesson.claim({
      .text = "What clock() reads depends on how the thread waits.",
      .held = table.speedup("clock(), blocking wait", "clock(), spinning wait") > 5,
      .evidence = table.versus("clock(), blocking wait", "clock(), spinning wait"),
      .otherwise = "This platform's clock() counts wall time, as MSVC's does.",
      .id = "clock-depends-on-wait",
  });
}
