// A launch that fails takes the same time at every size.
#pragma once

#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void time_a_failed_launch(Lesson& lesson) {
  constexpr int largest = 1 << 25;
  const DeviceArray<int> out(largest);
  const auto launch_with = [&](int threads, int n) {
    write_indices<<<blocks_for(n, threads), threads>>>(out.data(), n);
  };

  Table table{.title = "Writing ints, with a wait but no look at the launch's error",
              .id = "failed-launch"};
  for (const int threads : {1500, 1024}) {
    for (const int n : {largest / 1024, largest}) {
      cudaError_t status = cudaSuccess;
      const Summary time = sample(lesson.repeats(21), [&] {
        const double us = time_us(steady_clock_us, [&] {
          launch_with(threads, n);
          CUDA_CHECK(cudaDeviceSynchronize());  // Succeeds: there was nothing to wait for.
        });
        status = cudaGetLastError();  // The call that was missing.
        return us;
      });
      table.size = concat(n);
      table.add(concat(threads, " threads a block"), time).note = cudaGetErrorName(status);
    }
  }
  lesson.show(table);

  std::string refusal;
  try {
    measure([&] { launch_with(1500, largest); }, {});
  } catch (const CudaError& error) {
    refusal = error.what();
  }
  lesson.claim({
      .text = "A launch of 1,500 threads a block fails, and stopwatch::measure refuses to time it.",
      .held = !refusal.empty(),
      .evidence = refusal.empty() ? "It was timed." : refusal,
      .otherwise = "This card takes blocks of that size.",
      .id = "failed-launch-refused",
  });
}
