// A kernel and host work of known lengths, and a way to run them together.
#pragma once

#include "stopwatch.cuh"

using namespace stopwatch;

constexpr double kernel_us = 20'000;
constexpr double host_work_us = 20'000;
constexpr std::size_t usual_repeats = 3;

// Whether both jobs took nearer to the longer one's time than to their sum.
inline bool overlapped(double both_us) {
  return both_us < std::max(kernel_us, host_work_us) + std::min(kernel_us, host_work_us) / 2;
}

struct Timeline {
  Span kernel, blocked, host_work, wait;
};

// Launches the kernel, calls `between`, works on the host, and waits. Events time the kernel and
// steady_clock the host; both count from one moment at which the GPU was idle.
inline Timeline overlap(const Launch& between) {
  const Event origin, start, stop;
  CUDA_CHECK(cudaEventRecord(origin));
  CUDA_CHECK(cudaEventSynchronize(origin));
  const double origin_us = now_us();

  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop));
  between();
  const double free_to_work = now_us() - origin_us;
  keep_busy(host_work_us);
  const double worked = now_us() - origin_us;
  finish_launches();
  const double done = now_us() - origin_us;

  return {.kernel = {elapsed_us(origin, start), elapsed_us(origin, stop)},
          .blocked = {0, free_to_work},
          .host_work = {free_to_work, worked},
          .wait = {worked, done}};
}

inline void wait_for_gpu() { CUDA_CHECK(cudaDeviceSynchronize()); }
inline void carry_on() {}
