// The library reports errors with timer.cuh's CUDA_CHECK and CudaError.
#pragma once

#include "stopwatch/core/text.hpp"
#include "timer.cuh"

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#error "Use CUDA 12.1 or later. nvcc 12.0 drops designated initializers, so wrong results pass."
#endif

namespace stopwatch {

inline std::string version_text(int cuda) { return concat(cuda / 1000, ".", cuda % 1000 / 10); }

// An invalid command line. The program exits with code 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

// Describes the exception that is being handled, so call it inside a catch block. It accepts
// anything that can be thrown, including `throw "text"`.
std::string current_error_text();

// `error` is the message for an invalid launch, which lists every launch limit. If the driver's log
// names the limit that was exceeded, the result has that cause instead of the list.
std::string with_logged_cause(const std::string& error, const std::string& log);

}  // namespace detail
}  // namespace stopwatch
