// Matrix multiplication with cuBLAS. By default, cublasSgemm computes in fp32, as our kernels do.
#pragma once

#include "stopwatch/core/cublas.cuh"

class Cublas {
 public:
  // cuBLAS is column-major, so it sees each matrix transposed. We therefore request C' = B' A'.
  void operator()(const float* a, const float* b, float* c, std::int64_t m, std::int64_t k,
                  std::int64_t n) const {
    const float one = 1, zero = 0;
    stopwatch::check_cublas(
        cublasSgemm_64(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
  }

 private:
  stopwatch::CublasHandle handle_;
};
