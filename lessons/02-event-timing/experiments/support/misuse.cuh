// Four ways to misuse events. Each function differs from `right_way` in one thing.
#pragma once

#include "stopwatch.cuh"

namespace misuse {

using stopwatch::Event, stopwatch::spin;

constexpr double kernel_us = 20'000;

struct Reading {
  cudaError_t status = cudaSuccess;
  float ms = 0;
};

// Keeps the status that careless code drops, then lets the GPU finish.
inline Reading read(cudaEvent_t start, cudaEvent_t stop) {
  CUDA_CHECK(cudaGetLastError());  // The launch's.
  Reading reading;
  reading.status = cudaEventElapsedTime(&reading.ms, start, stop);
  cudaGetLastError();  // Clears the error that was provoked.
  CUDA_CHECK(cudaDeviceSynchronize());
  return reading;
}

inline Reading right_way(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

inline Reading start_never_recorded(cudaStream_t stream) {
  const Event start, stop;
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

inline Reading read_too_soon(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  return read(start, stop);
}

inline Reading timing_disabled(cudaStream_t stream) {
  const Event start(cudaEventDisableTiming), stop(cudaEventDisableTiming);
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

// With no stream named, the events go to the default one, which a non-blocking stream ignores.
inline Reading wrong_stream(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

}  // namespace misuse
