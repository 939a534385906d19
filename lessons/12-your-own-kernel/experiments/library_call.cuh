// A recipe: a library call.
#pragma once

#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"

using namespace stopwatch;

// Time a library call in the same way as a launch. First create its handle and set its stream.
inline Table library_call(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n, .operations = n};
  Study study(lesson,
              {.title = "A library call", .size = concat(n), .work = work, .id = "library-call"});
  const float a = 0.3F;
  const std::vector<float> values = random_values<float>(n, 4);
  std::vector<float> expected = values;
  for (float& value : expected) value *= a;
  float* x = study.in_place("x", values, expected);
  const Stream stream;
  const CublasHandle handle;
  check_cublas(cublasSetStream(handle, stream));
  const auto count = static_cast<std::int64_t>(n);
  return study.time(
      {{"cublas", [&] { check_cublas(cublasSscal_64(handle, count, &a, x, 1)); }, stream}});
}
