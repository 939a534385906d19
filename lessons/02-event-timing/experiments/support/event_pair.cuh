// Times any code with a pair of events.
#pragma once

#include "stopwatch.cuh"

using namespace stopwatch;

constexpr std::size_t default_repeats = 31;

// The five steps: create, record, synchronize, read, destroy.
template <class Code>
double time_with_events_us(const Code& code) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));

  CUDA_CHECK(cudaEventRecord(start));
  code();
  CUDA_CHECK(cudaEventRecord(stop));

  CUDA_CHECK(cudaEventSynchronize(stop));
  float ms = 0;
  CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));

  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return 1e3 * ms;
}
