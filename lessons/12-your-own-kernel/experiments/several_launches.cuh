// A recipe: several launches on your own stream.
#pragma once

#include "stopwatch.cuh"

using namespace stopwatch;

__global__ void add(int* values, std::size_t n, int amount) {
  if (const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n)
    values[i] += amount;
}

// After its name and its code, a candidate can give its stream and its number of launches.
inline Table several_launches(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n};
  Study study(
      lesson,
      {.title = "Several launches", .size = concat(n), .work = work, .id = "several-launches"});
  int* values = study.in_place("values", std::vector<int>(n, 1), std::vector<int>(n, 51));
  const Stream stream(cudaStreamNonBlocking);
  const auto add_in = [&](int parts) {
    for (int k = 0; k < parts; ++k)
      add<<<blocks_for(n, 256), 256, 0, stream>>>(values, n, 50 / parts);
  };
  return study.time({{"50 launches", [&] { add_in(50); }, stream, 50},
                     {"one launch", [&] { add_in(1); }, stream}});
}
