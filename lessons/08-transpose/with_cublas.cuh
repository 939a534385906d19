// The vendor's transpose: cublasSgeam, which computes C = alpha op(A) + beta op(B).
#pragma once

#include <cublas_v2.h>

#include "stopwatch.cuh"

class Cublas {
 public:
  Cublas() {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    handle_.reset(handle);
  }

  // cuBLAS is column-major, so to it `in` is cols x rows and `out` is rows x cols.
  void operator()(const float* in, float* out, stopwatch::Shape shape) const {
    const auto rows = static_cast<std::int64_t>(shape.rows);
    const auto cols = static_cast<std::int64_t>(shape.cols);
    const float one = 1;
    const float zero = 0;
    check(cublasSgeam_64(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols, &zero,
                         out, rows, out, rows));
  }

 private:
  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(stopwatch::concat("cuBLAS: ", cublasGetStatusString(status)));
    }
  }

  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};
