// The input, byte count and expected output of a transpose. This file is in no layer, and
// stopwatch.cuh does not include it.
#pragma once

#include "stopwatch.cuh"

namespace stopwatch::transposing {

using Floats = Random<float>;

// Element i of the output is row i % rows, column i / rows of the input.
struct Transposed {
  Shape shape;
  __host__ __device__ float operator()(std::size_t i) const {
    return Floats{}(i % shape.rows * shape.cols + i / shape.rows);
  }
};

template <class T>
std::vector<T> transpose_on_cpu(std::span<const T> in, Shape shape) {
  std::vector<T> out(in.size());
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t col = 0; col < shape.cols; ++col)
      out[col * shape.rows + row] = in[row * shape.cols + col];
  }
  return out;
}

inline Work work_of(Shape shape) {
  return {.bytes_read = shape.count() * sizeof(float),
          .bytes_written = shape.count() * sizeof(float)};
}

class Workload {
 public:
  explicit Workload(Shape shape) : shape_(shape), in_(shape.count()), out_(shape.count()) {
    fill(in_.span(), Floats{});
  }

  // Verifies and times launch(in, out, shape), which copies if `transposes` is false.
  template <class Launcher>
  [[nodiscard]] Measurement measure(const Launcher& launch, const Settings& settings,
                                    bool transposes = true) const {
    return stopwatch::measure([&] { launch(in_.data(), out_.data(), shape_); }, work_of(shape_),
                              settings,
                              transposes ? matches(out_.span(), Transposed{shape_}, shape_.rows)
                                         : matches(out_.span(), Floats{}, shape_.cols));
  }

 private:
  Shape shape_;
  DeviceArray<float> in_;
  DeviceArray<float> out_;
};

}  // namespace stopwatch::transposing
