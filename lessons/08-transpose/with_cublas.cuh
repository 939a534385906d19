// The vendor's transpose: cublasSgeam, which computes C = alpha op(A) + beta op(B).
#pragma once

#include "stopwatch.cuh"
#include "stopwatch/cublas.cuh"

class Cublas {
 public:
  // cuBLAS is column-major, so to it `in` is cols x rows and `out` is rows x cols.
  void operator()(const float* in, float* out, stopwatch::Shape shape) const {
    const auto rows = static_cast<std::int64_t>(shape.rows);
    const auto cols = static_cast<std::int64_t>(shape.cols);
    const float one = 1;
    const float zero = 0;
    stopwatch::check_cublas(cublasSgeam_64(handle_, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in,
                                           cols, &zero, out, rows, out, rows));
  }

 private:
  stopwatch::CublasHandle handle_;
};
