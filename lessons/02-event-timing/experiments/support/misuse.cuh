// Four ways to misuse events. Each function differs from `correct_use` in one detail.
#pragma once

#include "stopwatch.cuh"

namespace misuse {

using stopwatch::Event, stopwatch::spin;

constexpr double kernel_us = 20'000;

struct Result {
  cudaError_t status = cudaSuccess;
  float ms = 0;
};

// Returns the elapsed time together with the status, which programs often ignore.
inline Result read(cudaEvent_t start, cudaEvent_t stop) {
  CUDA_CHECK(cudaGetLastError());  // Checks the launch.
  Result result;
  result.status = cudaEventElapsedTime(&result.ms, start, stop);
  cudaGetLastError();  // Clears the error that was caused on purpose.
  CUDA_CHECK(cudaDeviceSynchronize());
  return result;
}

inline Result correct_use(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

inline Result start_never_recorded(cudaStream_t stream) {
  const Event start, stop;
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

inline Result no_synchronization(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  return read(start, stop);
}

inline Result timing_disabled(cudaStream_t stream) {
  const Event start(cudaEventDisableTiming), stop(cudaEventDisableTiming);
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

// These events go to the default stream, which does not wait for a non-blocking stream.
inline Result wrong_stream(cudaStream_t stream) {
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1, 0, stream>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaEventSynchronize(stop));
  return read(start, stop);
}

}  // namespace misuse
