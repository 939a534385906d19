// Shared by the experiments: a kernel of known duration, and a function that times it.
#pragma once

#include "clocks.hpp"
#include "stopwatch.cuh"

using namespace stopwatch;

constexpr double known_us = 50'000;
constexpr std::size_t usual_repeats = 3;

// Times `code` several times. The GPU is idle again before each measurement starts.
template <class Code>
Summary time_repeatedly(const Lesson& lesson, Clock clock, const Code& code) {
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

inline void launch_and_synchronize() {
  launch();
  CUDA_CHECK(cudaDeviceSynchronize());
}
