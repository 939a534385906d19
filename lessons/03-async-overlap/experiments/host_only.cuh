// Overlap with no GPU in it: a sleeping thread takes the place of the kernel.
#pragma once

#include <future>
#include <thread>

#include "stopwatch.cuh"
#include "support/two_jobs.cuh"

using namespace stopwatch;

// The idea with no GPU in it: start something that runs elsewhere, work, and wait.
inline void start_work_wait(Lesson& lesson) {
  const auto both_us = [](bool wait_first) {
    const double start = now_us();
    const std::future<void> elsewhere = std::async(std::launch::async, [] {
      std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(kernel_us));
    });
    if (wait_first) elsewhere.wait();
    keep_busy(host_work_us);
    elsewhere.wait();
    return now_us() - start;
  };
  Table table{.title = "On the host alone: a sleeping thread, and host work", .id = "host-only"};
  table.add("wait between them",
            sample(lesson.repeats(usual_repeats), [&] { return both_us(true); }));
  table.add("wait after both",
            sample(lesson.repeats(usual_repeats), [&] { return both_us(false); }));
  lesson.show(table);
  lesson.claim({
      .text = "Two jobs overlap only if nothing waits between them.",
      .held = overlapped(table.us("wait after both")) && !overlapped(table.us("wait between them")),
      .evidence = table.versus("wait after both", "wait between them"),
      .otherwise = "No core was free to start the thread.",
      .id = "overlap-needs-no-wait",
  });
}
