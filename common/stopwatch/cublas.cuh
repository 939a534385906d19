// The cuBLAS transpose. It needs -lcublas, so it is in no layer and stopwatch.cuh omits it.
#pragma once

#include "stopwatch/core/cublas.cuh"
#include "stopwatch/course/lesson.hpp"

namespace stopwatch {

// cuBLAS transposes with cublasSgeam, which computes C = alpha op(A) + beta op(B).
class CublasTranspose {
 public:
  // cuBLAS is column-major, so it sees `in` as cols x rows and `out` as rows x cols.
  void operator()(const float* in, float* out, Shape shape) const {
    const auto rows = static_cast<std::int64_t>(shape.rows);
    const auto cols = static_cast<std::int64_t>(shape.cols);
    const float one = 1;
    const float zero = 0;
    check_cublas(cublasSgeam_64(handle_, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols,
                                &zero, out, rows, out, rows));
  }

 private:
  CublasHandle handle_;
};

}  // namespace stopwatch
