// The emulator runs the example with n = 35.
// The simulation shows times, with n = 128, cpu_us = NAN.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

// The values have only 8 bits, so that no result overflows.
std::vector<int> random_matrix(std::size_t count, std::uint64_t seed) {
  const auto values = random_values<std::uint8_t>(count, seed);
  return {values.begin(), values.end()};
}

// Sizes just below and above the block size, and only one row or column.
std::vector<Shape> edge_case_shapes() {
  std::vector<Shape> shapes;
  for (const std::size_t rows : {1, 15, 16, 17, 101}) {
    for (const std::size_t cols : {1, 15, 16, 17, 67}) shapes.push_back({rows, cols});
  }
  return shapes;
}

TEST_CASE("add is correct at edge-case sizes, and with more rows of blocks than grid.y allows") {
  RUNS_KERNELS();
  std::vector<Shape> shapes = edge_case_shapes();
  shapes.insert(shapes.end(), {{65'536 * side + 1, 1}, {1, 10'007}});
  for (const Shape shape : shapes) {
    TRYING(shape.text());
    const std::vector<int> a = random_matrix(shape.count(), 1), b = random_matrix(shape.count(), 2);
    std::vector<int> expected(shape.count());
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), std::plus{});

    const DeviceArray<int> gpu_a(a), gpu_b(b);
    const GuardedOutput<int> c(shape.count());
    launch_add(gpu_a.data(), gpu_b.data(), c.data(), shape.rows, shape.cols);
    CHECK(c.fault(expected, shape.cols) == "");
  }
}

TEST_CASE("multiply is correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const Shape shape : edge_case_shapes()) {
    TRYING(shape.text());
    const std::size_t n = shape.cols;
    const std::vector<int> a = random_matrix(shape.count(), 1), b = random_matrix(n * n, 2);
    std::vector<int> expected(shape.count());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (std::size_t k = 0; k < n; ++k) expected[i] += a[i / n * n + k] * b[k * n + i % n];
    }

    const DeviceArray<int> gpu_a(a), gpu_b(b);
    const GuardedOutput<int> c(shape.count());
    launch_multiply(gpu_a.data(), gpu_b.data(), c.data(), shape.rows, shape.cols);
    CHECK(c.fault(expected, shape.cols) == "");
  }
}
