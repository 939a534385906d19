// How these experiments take their samples, and the sizes that they use.
#pragma once

#include <bit>

#include "stopwatch.cuh"
#include "workload.cuh"

using namespace stopwatch;

// Lesson 02's reading: a pair of events, queued behind a delay.
inline double once_us(const Launch& launch, double delay_us = 200) {
  const Event start, stop;
  spin<<<1, 1>>>(delay_us);
  CUDA_CHECK(cudaEventRecord(start));
  launch();
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaGetLastError());
  return elapsed_us(start, stop);
}

// One reading that is thrown away, then many. `prepare` runs before each, outside the events.
inline Summary readings(const Lesson& lesson, const Launch& launch, const Launch& prepare = [] {}) {
  once_us(launch);
  return sample(lesson.repeats(21), [&] {
    prepare();
    return once_us(launch);
  });
}

// Element counts that suit this GPU's cache: well within it, and far beyond.
inline std::size_t small_size(const Lesson& lesson) {
  return std::bit_floor(lesson.device().l2_bytes / 2) / sizeof(unsigned);
}
inline std::size_t large_size() {
  return std::bit_floor(large_working_set_bytes()) / sizeof(unsigned);
}
