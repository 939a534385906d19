// For programs that compare with cuBLAS. They link it themselves, so stopwatch.cuh leaves this out.
#pragma once

#include <cublas_v2.h>

#include "stopwatch/core/errors.cuh"

namespace stopwatch {

inline void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(concat("cuBLAS: ", cublasGetStatusString(status)));
}

// Converts to the raw handle, so it goes straight into cuBLAS's own calls.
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
