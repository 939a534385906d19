// How these experiments take their samples, and the sizes that they use.
#pragma once

#include <bit>

#include "stopwatch.cuh"
#include "workload.cuh"

using namespace stopwatch;

// Takes one sample as in lesson 02: a pair of events, queued after a delay.
inline double one_sample_us(const Launch& launch, double delay_us = 200) {
  const Event start, stop;
  spin<<<1, 1>>>(delay_us);
  CUDA_CHECK(cudaEventRecord(start));
  launch();
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaGetLastError());
  return elapsed_us(start, stop);
}

// Warms up once, then takes many samples. `prepare` runs before each sample and is not timed.
inline Summary take_samples(
    const Lesson& lesson, const Launch& launch, const Launch& prepare = [] {}) {
  one_sample_us(launch);
  return sample(lesson.repeats(21), [&] {
    prepare();
    return one_sample_us(launch);
  });
}

// Element counts for this GPU: one that fits easily in its L2 cache, and one that is much larger.
inline std::size_t small_size(const Lesson& lesson) {
  return std::bit_floor(lesson.device().l2_bytes / 2) / sizeof(unsigned);
}
inline std::size_t large_size() {
  return std::bit_floor(large_working_set_bytes()) / sizeof(unsigned);
}
