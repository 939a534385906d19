// The matrix multiplication: its kernels, its data, its FLOP and bytes, and its expected result.
#pragma once

#include <cfloat>

#include "../kernels/1_naive.cuh"
#include "../kernels/2_shared_tiles.cuh"
#include "../kernels/3_register_tiles.cuh"
#include "../kernels/7_tuned.cuh"
#include "stopwatch.cuh"
#include "stopwatch/core/cublas.cuh"

struct Variant {
  std::string name;
  void (*launch)(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                 std::size_t n);
  std::string id{};  // The row's id in result files. If empty, it is made from the name.
};

// The experiments time every variant in this list. You can add your own.
inline const std::vector<Variant> variants = {{"naive", launch_naive, "one-a-thread"},
                                              {"shared tiles", launch_shared_tiles},
                                              {"register tiles", launch_register_tiles},
                                              {"double buffering", launch_double_buffering},
                                              {"tuned", launch_tuned}};

// The baseline. By default, cublasSgemm computes in fp32, as our kernels do.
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

// One element of C, computed in fp64. The rounding error of an fp32 result depends on the order of
// the additions, so the tolerance is 16 * FLT_EPSILON times the sum of the terms' absolute values.
// That is enough for terms with random signs. It rejects a missing term, and tensor cores' tf32.
struct Expected {
  double value = 0;
  double absolute_sum = 0;

  __host__ __device__ void add(float a, float b) {
    const double term = double{a} * b;
    value += term;
    absolute_sum += fabs(term);
  }
  [[nodiscard]] bool allows(float found) const {  // Always false for NaN.
    return std::abs(found - value) <= 16 * FLT_EPSILON * absolute_sum;
  }
};

// Describes the elements outside the tolerance, or returns an empty string.
inline std::string first_mismatch(const std::vector<float>& found,
                                  const std::vector<Expected>& expected, std::size_t cols) {
  stopwatch::Mismatches wrong;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i].allows(found[i])) wrong.add(i, found[i], expected[i].value);
  }
  if (wrong.count == 0) return "";
  const std::size_t i = wrong.first;
  return stopwatch::mismatch_text(i, found[i], expected[i].value, cols) + wrong.text(found.size());
}

__global__ void reference_product(Matrix a, Matrix b, Expected* c) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t row = i / b.cols, col = i % b.cols;
  if (row >= a.rows) return;
  Expected sum;
  for (std::size_t k = 0; k < a.cols; ++k)
    sum.add(a.data[row * a.cols + k], b.data[k * b.cols + col]);
  c[i] = sum;
}

// A and C have this shape, and B is cols x cols. Each must be read or written at least once.
inline stopwatch::Work work_of(stopwatch::Shape shape) {
  if (static_cast<double>(shape.count() + shape.cols) * static_cast<double>(shape.cols) > 1e18) {
    throw std::runtime_error("too little GPU memory: matrices of this size do not fit on any GPU");
  }
  return {.bytes_read = (shape.rows + shape.cols) * shape.cols * sizeof(float),
          .bytes_written = shape.count() * sizeof(float),
          .operations = 2 * shape.count() * shape.cols};
}

class Matmul {
 public:
  static std::size_t device_bytes(stopwatch::Shape shape) {
    return work_of(shape).bytes() + shape.count() * sizeof(Expected);
  }

  explicit Matmul(stopwatch::Shape shape)
      : shape_(shape),
        work_(work_that_fits(shape)),
        a_(shape.count()),
        b_(shape.cols * shape.cols),
        c_(shape.count()) {
    stopwatch::fill(a_.span(), stopwatch::Random<float>{1});
    stopwatch::fill(b_.span(), stopwatch::Random<float>{2});
    const stopwatch::DeviceArray<Expected> expected(shape.count());
    stopwatch::require_host_memory(expected.bytes() + c_.bytes());
    // Each launch computes only some rows. On a GPU with slow fp64, a single launch would exceed
    // the 2 s limit for a GPU that drives a display.
    const std::size_t band = std::max<std::size_t>(1, (std::size_t{1} << 29) / b_.size());
    for (std::size_t row = 0; row < shape.rows; row += band) {
      const Matrix part{a_.data() + row * shape.cols, std::min(band, shape.rows - row), shape.cols};
      reference_product<<<stopwatch::blocks_for(part.rows * part.cols, 256), 256>>>(
          part, Matrix{b_.data(), shape.cols, shape.cols}, expected.data() + row * shape.cols);
    }
    stopwatch::finish_launches();
    expected_ = expected.to_host();
  }

  // Verifies and times launch(a, b, c).
  template <class Launcher>
  [[nodiscard]] stopwatch::Measurement measure(const Launcher& launch,
                                               const stopwatch::Settings& settings) const {
    const stopwatch::Check close_enough = [&](const stopwatch::Launch& once) {
      CUDA_CHECK(cudaMemset(c_.data(), stopwatch::poison_byte, c_.bytes()));
      once();
      stopwatch::finish_launches();
      return first_mismatch(c_.to_host(), expected_, shape_.cols);
    };
    return stopwatch::measure(
        [&] { launch(a_.data(), b_.data(), c_.data(), shape_.rows, shape_.cols, shape_.cols); },
        work_, settings, close_enough);
  }

 private:
  static stopwatch::Work work_that_fits(stopwatch::Shape shape) {
    stopwatch::require_device_memory(device_bytes(shape));
    return work_of(shape);
  }

  stopwatch::Shape shape_;
  stopwatch::Work work_;
  stopwatch::DeviceArray<float> a_, b_, c_;
  std::vector<Expected> expected_;
};
