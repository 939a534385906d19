// The transpose's data, its byte count and its right answer.
#pragma once

#include "stopwatch.cuh"

using Floats = stopwatch::Random<float>;

// Element i of the output is row i % rows, column i / rows of the input.
struct Transposed {
  stopwatch::Shape shape;
  __host__ __device__ float operator()(std::size_t i) const {
    return Floats{}(i % shape.rows * shape.cols + i / shape.rows);
  }
};

inline stopwatch::Work work_of(stopwatch::Shape shape) {
  return {.bytes_read = shape.count() * sizeof(float),
          .bytes_written = shape.count() * sizeof(float)};
}

class Workload {
 public:
  explicit Workload(stopwatch::Shape shape)
      : shape_(shape), in_(shape.count()), out_(shape.count()) {
    stopwatch::fill(in_.span(), Floats{});
  }

  // Verifies and times launch(in, out, shape), which should transpose or else copy.
  template <class Launcher>
  [[nodiscard]] stopwatch::Measurement measure(const Launcher& launch,
                                               const stopwatch::Settings& settings,
                                               bool transposes = true) const {
    return stopwatch::measure([&] { launch(in_.data(), out_.data(), shape_); }, work_of(shape_),
                              settings,
                              transposes ? stopwatch::matches(out_.span(), Transposed{shape_})
                                         : stopwatch::matches(out_.span(), Floats{}));
  }

 private:
  stopwatch::Shape shape_;
  stopwatch::DeviceArray<float> in_;
  stopwatch::DeviceArray<float> out_;
};
