// The product's steps, its data, its counts and its right answer.
#pragma once

#include <cfloat>

#include "../../kernels/1_naive.cuh"
#include "../../kernels/2_shared_tiles.cuh"
#include "../../kernels/3_register_tiles.cuh"
#include "../../kernels/4_tuned.cuh"
#include "stopwatch.cuh"

struct Variant {
  std::string name;
  void (*launch)(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                 std::size_t n);
  unsigned side;  // Of the square of results that shares each load from global memory.
};

// The lesson times, and its check tests, every variant in this list. Add your own.
inline const std::vector<Variant> variants = {{"one a thread", launch_naive, 1},
                                              {"shared tiles", launch_shared_tiles, tile},
                                              {"register tiles", launch_register_tiles, big_tile},
                                              {"tuned", launch_tuned, big_tile}};

// An element of the product in fp64. Each order of adding rounds differently, so an fp32 answer
// may be off by a little: 16 epsilons of its terms' total size. That is ample for terms of random
// sign, and too tight for a term left out or for the tensor cores' tf32.
struct Expected {
  double value = 0;
  double terms_size = 0;

  __host__ __device__ void add(float a, float b) {
    const double term = double{a} * b;
    value += term;
    terms_size += fabs(term);
  }
  [[nodiscard]] bool allows(float found) const {  // Never true of NaN.
    return std::abs(found - value) <= 16 * FLT_EPSILON * terms_size;
  }
};

// The first element that is too far off, or an empty string.
inline std::string fault_in(const std::vector<float>& found, const std::vector<Expected>& expected,
                            std::size_t cols) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i].allows(found[i]))
      return stopwatch::mismatch_text(i, found[i], expected[i].value, cols);
  }
  return "";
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

// A and C have the shape, and B is cols x cols. Each must cross to or from memory at least once.
inline stopwatch::Work work_of(stopwatch::Shape shape) {
  if (static_cast<double>(shape.count() + shape.cols) * static_cast<double>(shape.cols) > 1e18) {
    throw std::runtime_error("too little GPU memory: no card holds a product of this size");
  }
  return {.bytes_read = (shape.rows + shape.cols) * shape.cols * sizeof(float),
          .bytes_written = shape.count() * sizeof(float),
          .operations = 2 * shape.count() * shape.cols};
}

// What a step asks of global memory: A once for each column of its squares, and B for each row.
inline stopwatch::Work requests_of(stopwatch::Shape shape, unsigned side) {
  const auto squares = [&](std::size_t length) { return (length + side - 1) / side; };
  stopwatch::Work work = work_of(shape);
  work.bytes_read = (shape.rows * squares(shape.cols) + shape.cols * squares(shape.rows)) *
                    shape.cols * sizeof(float);
  return work;
}

class Product {
 public:
  explicit Product(stopwatch::Shape shape)
      : shape_(shape),
        work_(work_that_fits(shape)),
        a_(shape.count()),
        b_(shape.cols * shape.cols),
        c_(shape.count()) {
    stopwatch::fill(a_.span(), stopwatch::Random<float>{1});
    stopwatch::fill(b_.span(), stopwatch::Random<float>{2});
    const stopwatch::DeviceArray<Expected> expected(shape.count());
    stopwatch::require_host_memory(expected.bytes() + c_.bytes());
    // A band of rows at a time. Where fp64 is slow, one launch would pass a display's 2 s limit.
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
      return fault_in(c_.to_host(), expected_, shape_.cols);
    };
    return stopwatch::measure(
        [&] { launch(a_.data(), b_.data(), c_.data(), shape_.rows, shape_.cols, shape_.cols); },
        work_, settings, close_enough);
  }

 private:
  static stopwatch::Work work_that_fits(stopwatch::Shape shape) {
    const stopwatch::Work work = work_of(shape);
    stopwatch::require_device_memory(work.bytes() + shape.count() * sizeof(Expected));
    return work;
  }

  stopwatch::Shape shape_;
  stopwatch::Work work_;
  stopwatch::DeviceArray<float> a_, b_, c_;
  std::vector<Expected> expected_;
};
