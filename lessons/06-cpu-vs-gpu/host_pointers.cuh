// The well-known mistake, made on purpose: the row tables go to the GPU, and the rows do not.
#pragma once

#include "workload.cuh"

struct Outcome {
  cudaError_t at_launch = cudaSuccess;
  cudaError_t at_wait = cudaSuccess;
  double us = 0;
  std::string fault{};  // What is wrong with the sum.
};

// After a fault every CUDA call in the process fails, so this must be the last use of the GPU.
inline Outcome add_through_host_pointers(OnHost& host) {
  const Shape shape = host.job.shape;
  const auto a = row_table(host.a.data(), shape);
  const auto b = row_table(host.b.data(), shape);
  const auto c = row_table(host.c.data(), shape);
  Outcome outcome;
  outcome.fault = host.right(host.c)([&] {
    outcome.us = stopwatch::wall_us([&] {
      launch_add_rows(a.data(), b.data(), c.data(), shape);
      outcome.at_launch = cudaGetLastError();
      outcome.at_wait = cudaDeviceSynchronize();
    });
  });
  return outcome;
}
