// The well-known mistake, made on purpose: the row tables go to the GPU, and the rows do not.
#pragma once

#include "support/workload.cuh"

using namespace stopwatch;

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
    outcome.us = wall_us([&] {
      launch_add_rows(a.data(), b.data(), c.data(), shape.rows, shape.cols);
      outcome.at_launch = cudaGetLastError();
      outcome.at_wait = cudaDeviceSynchronize();
    });
  });
  return outcome;
}

inline void hand_over_host_pointers(Lesson& lesson, OnHost& host) {
  const bool can_reach = device_attribute(cudaDevAttrPageableMemoryAccess) != 0;
  const Outcome outcome = add_through_host_pointers(host);
  lesson.print(concat("Row tables that point into the host's memory", "\n  it took          ",
                      time_text(outcome.us), "\n  the launch said  ",
                      cudaGetErrorString(outcome.at_launch), "\n  the wait said    ",
                      cudaGetErrorString(outcome.at_wait), "\n  the sum          ",
                      outcome.fault.empty() ? "is right" : outcome.fault, '\n'));
  const cudaError_t expected = can_reach ? cudaSuccess : cudaErrorIllegalAddress;
  lesson.claim({
      .text =
          "Host pointers fault, and only a checked wait says so, unless the system lets the GPU "
          "reach pageable memory.",
      .held = outcome.at_launch == cudaSuccess && outcome.at_wait == expected &&
              outcome.fault.empty() == can_reach,
      .evidence = concat("this system ", can_reach ? "does" : "does not", ", and the wait said '",
                         cudaGetErrorString(outcome.at_wait), "'"),
      .otherwise = "Launches block, or the kernel failed for another reason.",
      .id = "host-pointers-fault",
  });
}
