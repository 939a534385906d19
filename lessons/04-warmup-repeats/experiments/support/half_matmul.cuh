// C = A x A in half precision, with cuBLAS. Few workloads draw more power than this one.
#pragma once

#include <cuda_fp16.h>

#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"

struct RandomOrZero {
  bool is_zero = false;
  __host__ __device__ __half operator()(std::size_t i) const {
    return is_zero ? __half(0.0F) : stopwatch::Random<__half>{}(i);
  }
};

class HalfMatmul {
 public:
  HalfMatmul(std::size_t side, RandomOrZero values)
      : n_(side), values_(values), a_(n_ * n_), c_(n_ * n_) {
    stopwatch::fill(a_.span(), values);
  }

  void launch() const {
    const float one = 1, zero = 0;
    const int n = static_cast<int>(n_);
    stopwatch::check_cublas(cublasSgemmEx(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                                          a_.data(), CUDA_R_16F, n, a_.data(), CUDA_R_16F, n, &zero,
                                          c_.data(), CUDA_R_16F, n));
  }

  [[nodiscard]] stopwatch::Work work() const { return {.operations = 2 * n_ * n_ * n_}; }

  // Checks 16 elements, from the first to the last. The host would need minutes for all of them.
  [[nodiscard]] stopwatch::Check check() const {
    return [this](const stopwatch::Launch& once) -> std::string {
      CUDA_CHECK(cudaMemset(c_.data(), stopwatch::poison_byte, c_.bytes()));
      once();
      for (std::size_t k = 0; k < 16; ++k) {
        const std::size_t i = k * (c_.size() - 1) / 15;
        __half found;
        CUDA_CHECK(cudaMemcpy(&found, c_.data() + i, sizeof found, cudaMemcpyDeviceToHost));
        const stopwatch::Tolerance close{.relative = 0.01, .absolute = 0.2};
        if (!close(static_cast<float>(found), expected(i)))
          return stopwatch::mismatch_text(i, found, expected(i));
      }
      return "";
    };
  }

 private:
  [[nodiscard]] float expected(std::size_t i) const {
    float sum = 0;
    for (std::size_t k = 0; k < n_; ++k) {
      sum += static_cast<float>(values_(i / n_ * n_ + k)) *
             static_cast<float>(values_(k * n_ + i % n_));
    }
    return sum;
  }

  std::size_t n_;
  RandomOrZero values_;
  stopwatch::DeviceArray<__half> a_, c_;
  stopwatch::CublasHandle handle_;
};
