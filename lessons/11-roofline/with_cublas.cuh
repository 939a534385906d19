// The vendor's product. In its default mode cublasSgemm keeps to plain fp32, as our kernels do.
#pragma once

#include "products.cuh"
#include "stopwatch/cublas.cuh"

class Cublas {
 public:
  // cuBLAS is column-major, so it sees each matrix transposed, and is asked for C' = B' A'.
  void operator()(Matrix a, Matrix b, Matrix c) const {
    const auto m = static_cast<std::int64_t>(c.rows), n = static_cast<std::int64_t>(c.cols);
    const auto k = static_cast<std::int64_t>(a.cols);
    const float one = 1, zero = 0;
    stopwatch::check_cublas(cublasSgemm_64(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data,
                                           n, a.data, k, &zero, c.data, n));
  }

 private:
  stopwatch::CublasHandle handle_;
};
