// What a test of kernels needs. It leaves out the rest of the library, which is slow to compile.
#pragma once

#include <doctest/doctest.h>

#include "skipping.hpp"
#include "stopwatch/core/access.hpp"
#include "stopwatch/core/grid.hpp"
#include "stopwatch/timing/measure.cuh"
#include "stopwatch/verify/verify.cuh"
#include "trial.cuh"

namespace testing {

inline bool warns(const stopwatch::Measurement& result, const char* warning) {
  return std::ranges::count(result.warnings, warning) == 1;
}

}  // namespace testing

// Names the size that the rest of the scope tests. doctest and sanitizer messages then show it.
#define TRYING(...)                                     \
  ::testing::trying = ::stopwatch::concat(__VA_ARGS__); \
  INFO(::testing::trying)
