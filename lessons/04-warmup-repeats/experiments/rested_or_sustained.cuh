// Compares short samples on a rested GPU with a sustained run, on zeros and on random data.
#pragma once

#include <cuda_fp16.h>

#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

struct RandomOrZero {
  bool is_zero = false;
  __host__ __device__ __half operator()(std::size_t i) const {
    return is_zero ? __half(0.0F) : Random<__half>{}(i);
  }
};

// C = A x A in half precision, with cuBLAS. Few workloads draw more power than this one.
class HalfMatmul {
 public:
  HalfMatmul(std::size_t side, RandomOrZero values)
      : n_(side), values_(values), a_(n_ * n_), c_(n_ * n_) {
    fill(a_.span(), values);
  }

  void launch() const {
    const float one = 1, zero = 0;
    const int n = static_cast<int>(n_);
    check_cublas(cublasSgemmEx(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a_.data(),
                               CUDA_R_16F, n, a_.data(), CUDA_R_16F, n, &zero, c_.data(),
                               CUDA_R_16F, n));
  }

  [[nodiscard]] Work work() const { return {.operations = 2 * n_ * n_ * n_}; }

  // Checks 16 elements, from the first to the last. The host would need minutes for all of them.
  [[nodiscard]] Check check() const {
    return [this](const Launch& once) -> std::string {
      CUDA_CHECK(cudaMemset(c_.data(), poison_byte, c_.bytes()));
      once();
      for (std::size_t k = 0; k < 16; ++k) {
        const std::size_t i = k * (c_.size() - 1) / 15;
        __half found;
        CUDA_CHECK(cudaMemcpy(&found, c_.data() + i, sizeof found, cudaMemcpyDeviceToHost));
        const Tolerance close{.relative = 0.01, .absolute = 0.2};
        if (!close(static_cast<float>(found), expected(i)))
          return mismatch_text(i, found, expected(i));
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
  DeviceArray<__half> a_, c_;
  CublasHandle handle_;
};

inline void rested_or_sustained(Lesson& lesson) {
  const std::size_t n = lesson.device().multiprocessors >= 64 ? 8192 : 2048;
  Table table{.title = "An fp16 matrix multiplication",
              .size = concat(n, "x", n),
              .id = "rested-or-sustained"};
  const HalfMatmul zeros(n, {.is_zero = true}), random(n, {});
  const auto add = [&](const std::string& id, const HalfMatmul& job, double seconds) {
    const Settings settings{
        .cache = Cache::warm, .repeats = lesson.repeats(5), .sustained_seconds = seconds};
    Row& row = table.add(&job == &zeros ? "zeros" : "random",
                         measure([&] { job.launch(); }, job.work(), settings, job.check()));
    row.with("MHz", std::round(row.clock_mhz)).id = id;
    return row.time.median_us;
  };
  add("zeros-rested", zeros, 0);
  const double rested_us = add("random-rested", random, 0);
  // At the power limit, the clock can rise and fall about once per second. The samples come from
  // the second half of the run, so two seconds include a whole cycle.
  const double zeros_us = add("zeros-sustained", zeros, 2);
  const double sustained_us = add("random-sustained", random, 2);
  lesson.show(table);

  const std::string below_limit = reason::below_power_limit(table.rows.back(), table.rows.front());
  lesson.claim({
      .text = "Heavy arithmetic is slower in a sustained run than on a rested GPU.",
      .held = sustained_us > 1.03 * rested_us,
      .evidence = concat("sustained ", time_text(sustained_us), ", rested ", time_text(rested_us)),
      .id = "sustained-is-slower",
      .unless = below_limit,
  });
  lesson.claim({
      .text = "Zeros need less power than random data, so the same kernel runs faster on them.",
      .held = sustained_us > 1.03 * zeros_us,
      .evidence = concat("random ", time_text(sustained_us), ", zeros ", time_text(zeros_us),
                         ", both sustained"),
      .id = "zeros-are-faster",
      .unless = below_limit,
  });
}
