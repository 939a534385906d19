// A job computes c from a and b. It has counts, CPU code, GPU code and a reference result.
#pragma once

#include <numeric>

#include "../../kernels.cuh"
#include "cpu.hpp"
#include "stopwatch.cuh"

using Matrix = std::vector<int>;

struct Job {
  std::string name;
  Shape shape;         // Of a and c.
  std::size_t b_rows;  // b has the same number of columns as a and c.
  std::uint64_t operations_per_thread;
  std::function<void(const int* a, const int* b, int* c, Shape shape, Cores cores)> on_cpu;
  std::function<void(const int* a, const int* b, int* c, std::size_t rows, std::size_t cols)>
      launch;
  std::function<Matrix(const Matrix& a, const Matrix& b)> reference;

  [[nodiscard]] std::uint64_t operations() const { return shape.count() * operations_per_thread; }
  [[nodiscard]] std::uint64_t h2d_bytes() const {
    return (shape.rows + b_rows) * shape.cols * sizeof(int);
  }
  [[nodiscard]] std::uint64_t d2h_bytes() const { return shape.count() * sizeof(int); }
  [[nodiscard]] std::uint64_t bytes() const { return h2d_bytes() + d2h_bytes(); }
  [[nodiscard]] double operations_per_byte() const {
    return static_cast<double>(operations()) / bytes();
  }
};

inline Matrix reference_sum(const Matrix& a, const Matrix& b, int rounds) {
  Matrix c(a.size());
  std::transform(a.begin(), a.end(), b.begin(), c.begin(), std::plus{});
  for (int round = 0; round < rounds; ++round) std::transform(c.begin(), c.end(), c.begin(), stir);
  return c;
}

// Works column by column. No timed version uses this order, so this is an independent check.
inline Matrix reference_matmul(const Matrix& a, const Matrix& b, std::size_t n) {
  Matrix c(a.size());
  std::vector<int> column(n);
  for (std::size_t col = 0; col < n; ++col) {
    for (std::size_t k = 0; k < n; ++k) column[k] = b[k * n + col];
    for (std::size_t start = 0; start < a.size(); start += n) {
      c[start + col] = std::inner_product(column.begin(), column.end(), &a[start], 0);
    }
  }
  return c;
}

inline Job sum_job(Shape shape) {
  return {.name = "Add",
          .shape = shape,
          .b_rows = shape.rows,
          .operations_per_thread = 1,
          .on_cpu = add_on_cpu,
          .launch = launch_add,
          .reference = [](const Matrix& a, const Matrix& b) { return reference_sum(a, b, 0); }};
}

inline Job matmul_job(Shape shape) {
  if (shape.cols > 1 << 24) throw std::bad_alloc();  // The size of b could overflow.
  return {.name = "Multiply",
          .shape = shape,
          .b_rows = shape.cols,
          .operations_per_thread = 2 * shape.cols,
          .on_cpu = multiply_on_cpu,
          .launch = launch_multiply,
          .reference = [=](const Matrix& a, const Matrix& b) {
            return reference_matmul(a, b, shape.cols);
          }};
}

inline Job stirring_job(Shape shape, int rounds) {
  Job job = sum_job(shape);
  job.name = "Add and stir";
  job.operations_per_thread += 3 * rounds;
  job.on_cpu = [=](const int* a, const int* b, int* c, Shape size, Cores cores) {
    add_and_stir_on_cpu(a, b, c, size, rounds, cores);
  };
  job.launch = [=](const int* a, const int* b, int* c, std::size_t rows, std::size_t cols) {
    launch_add_and_stir(a, b, c, rows, cols, rounds);
  };
  job.reference = [=](const Matrix& a, const Matrix& b) { return reference_sum(a, b, rounds); };
  return job;
}
