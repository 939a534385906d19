// What a case of the scorecard is, and the small problems that several cases use.
#pragma once

#include <cuda_fp16.h>

#include <iostream>

#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"

using namespace stopwatch;

struct Score {
  bool is_good = false;
  std::string word;  // For a mistake: corrected, flagged, refused or MISSED.
  std::string evidence{};
};

struct Case {
  std::string name;
  std::function<Score()> run;
};
using Cases = std::vector<Case>;

inline Score caught(bool is_caught, const std::string& word, const std::string& evidence = "") {
  return {is_caught, is_caught ? word : "MISSED", evidence};
}

inline Score accepted(bool is_accepted, const std::string& evidence = "") {
  return {is_accepted, is_accepted ? "accepted" : "ACCUSED", evidence};
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline bool warns(const Measurement& result, const std::string& warning) {
  return std::ranges::count(result.warnings, warning) > 0;
}

inline std::string time_of(const Measurement& result) { return time_text(result.time.median_us); }

inline Score flagged(const Measurement& result, const std::string& warning) {
  return caught(warns(result, warning), "flagged", time_of(result));
}

// A wrong result must have no time, and an error that contains `cause`.
inline bool is_refused(const Measurement& result, const std::string& cause) {
  return result.correct == false && result.time.samples == 0 && has(result.fault, cause);
}

// Warnings about the size or the state of the GPU are facts, not accusations.
inline bool is_accused(const Measurement& result) {
  const auto accuses = [](const std::string& text) {
    return text == warning::other_streams || text == warning::includes_host_time ||
           text.starts_with("Weak check");
  };
  return result.correct == false || result.time.samples == 0 ||
         std::ranges::any_of(result.warnings, accuses);
}

__global__ void double_each(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

inline void launch_doubling(const float* in, float* out, std::size_t n,
                            cudaStream_t stream = nullptr) {
  double_each<<<blocks_for(n, 256), 256, 0, stream>>>(in, out, n);
}

inline std::vector<float> times(float factor, std::vector<float> values) {
  for (float& value : values) value *= factor;
  return values;
}

// A study of out[i] = 2 * in[i].
struct Doubling {
  explicit Doubling(std::size_t count, float scale = 1, Tolerance close = {})
      : n(count),
        values(times(scale, random_values<float>(n, 1))),
        study({.title = "doubling", .work = {.bytes_read = 4 * n, .bytes_written = 4 * n}}),
        in(study.input(values)),
        out(study.output("out", times(2, values), close)) {}

  [[nodiscard]] Candidate correct(const std::string& name = "correct") const {
    return {name, [this] { launch_doubling(in, out, n); }};
  }
  Row time(const Launch& launch, cudaStream_t stream = nullptr) {
    return study.time({{"it", launch, stream}})["it"];
  }

  std::size_t n;
  std::vector<float> values;
  Study study;
  const float* in;
  float* out;
};

// C = A x A in half precision, with cuBLAS. A starts as all zeros.
struct HalfProduct {
  explicit HalfProduct(int side) : n(side), a(std::size_t{1} * n * n), c(a.size()) {
    CUDA_CHECK(cudaMemset(a.data(), 0, a.bytes()));
  }
  void launch() const {
    const float one = 1, zero = 0;
    check_cublas(cublasSgemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.data(),
                               CUDA_R_16F, n, a.data(), CUDA_R_16F, n, &zero, c.data(), CUDA_R_16F,
                               n));
  }
  [[nodiscard]] Work work() const { return {a.bytes(), c.bytes(), 2 * a.size() * n}; }

  int n;
  DeviceArray<__half> a, c;
  CublasHandle handle;
};
