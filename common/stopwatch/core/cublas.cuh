// For programs that compare with cuBLAS. They must link it, so stopwatch.cuh omits this header.
#pragma once

#include <cublas_v2.h>

#include "stopwatch/core/errors.cuh"

namespace stopwatch {

inline void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(concat("cuBLAS: ", cublasGetStatusString(status)));
}

// Owns a cuBLAS handle. Pass it wherever cuBLAS expects a cublasHandle_t.
class CublasHandle {
 public:
  CublasHandle() {
    cublasHandle_t raw = nullptr;
    check_cublas(cublasCreate(&raw));
    raw_.reset(raw);
  }
  operator cublasHandle_t() const { return raw_.get(); }

 private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> raw_{nullptr, cublasDestroy};
};

}  // namespace stopwatch
