// A recipe: compute-bound work in fp64.
#pragma once

#include "stopwatch.cuh"

using namespace stopwatch;

constexpr int newton_steps = 500;

// Newton's method for 1 / in[i]. Each step is two multiply-adds. It converges long before the end.
__global__ void reciprocal(const double* in, double* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double x = 0.5;
  for (int step = 0; step < newton_steps; ++step) x += x * (1 - in[i] * x);
  out[i] = x;
}

// The GPU has a separate throughput limit for fp64. Both candidates are the same launch.
inline Table compute_bound(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 8 * n, .bytes_written = 8 * n, .operations = 4 * n * newton_steps};
  Study study(lesson, {.title = "Compute-bound kernel",
                       .size = concat(n),
                       .work = work,
                       .arithmetic = Arithmetic::fp64,
                       .id = "much-arithmetic"});
  std::vector<double> values = random_values<double>(n, 3), expected(n);
  for (std::size_t i = 0; i < n; ++i) expected[i] = 1 / (values[i] += 2);
  const double* in = study.input(values);
  double* out = study.output("reciprocals", expected, Tolerance{.relative = 1e-15});
  const Launch launch = [&] { reciprocal<<<blocks_for(n, 256), 256>>>(in, out, n); };
  return study.time({{"newton", launch}, {"newton again", launch}});
}
