// A small copy is billed for the kernel before it.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void blame_the_next_step(Lesson& lesson) {
  const DeviceArray<int> answer(std::vector{42});
  int copy = 0;
  const auto copy_back = [&] {
    CUDA_CHECK(cudaMemcpy(&copy, answer.data(), sizeof(int), cudaMemcpyDeviceToHost));
  };
  const auto copy_after = [&](void (*earlier)()) {
    return sample(lesson.repeats(usual_repeats), [&] {
      earlier();
      return time_us(steady_clock_us, copy_back);
    });
  };

  Table table{.title = "Copying 4 bytes back after that kernel", .id = "copy-after-kernel"};
  table.add("straight after the launch", copy_after(launch));
  table.add("after a wait", copy_after(launch_and_wait));
  lesson.show(table);
  lesson.claim({
      .text = "The next call that waits is billed for the kernel.",
      .held = table.us("straight after the launch") > 0.9 * known_us &&
              table.us("after a wait") < known_us / 10,
      .evidence = table.versus("straight after the launch", "after a wait"),
      .otherwise = "Launches block here, so the kernel had already ended.",
      .id = "next-call-is-billed",
  });
}
