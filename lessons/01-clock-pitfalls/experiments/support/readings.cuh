// What the experiments share: a kernel of known length, and a way to time it a few times.
#pragma once

#include "clocks.hpp"
#include "stopwatch.cuh"

using namespace stopwatch;

constexpr double known_us = 50'000;
constexpr std::size_t usual_repeats = 3;

// Times `code` a few times. What it left running on the GPU ends before the next reading starts.
template <class Code>
Summary readings(const Lesson& lesson, Clock clock, const Code& code) {
  return sample(lesson.repeats(usual_repeats), [&] {
    const double us = time_us(clock, code);
    if (lesson.has_gpu()) finish_launches();
    return us;
  });
}

inline void launch() {
  spin<<<1, 1>>>(known_us);
  CUDA_CHECK(cudaGetLastError());
}

inline void launch_and_wait() {
  launch();
  CUDA_CHECK(cudaDeviceSynchronize());
}
