// A job makes c from a and b. Each has its counts, its code for both sides, and its right answer.
#pragma once

#include <numeric>

#include "../../kernels.cuh"
#include "cpu.hpp"
#include "stopwatch.cuh"

using Matrix = std::vector<int>;

struct Job {
  std::string name;
  Shape shape;         // Of a and c.
  std::size_t b_rows;  // b has as many columns as they have.
  std::uint64_t operations_per_thread;
  std::function<void(const int* a, const int* b, int* c, Shape shape, Cores cores)> on_cpu;
  std::function<void(const int* a, const int* b, int* c, std::size_t rows, std::size_t cols)>
      launch;
  std::function<Matrix(const Matrix& a, const Matrix& b)> reference;

  [[nodiscard]] std::uint64_t operations() const { return shape.count() * operations_per_thread; }
  [[nodiscard]] std::uint64_t bytes_up() const {
    return (shape.rows + b_rows) * shape.cols * sizeof(int);
  }
  [[nodiscard]] std::uint64_t bytes_down() const { return shape.count() * sizeof(int); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_up() + bytes_down(); }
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

// Column by column, which is the order of none of the racers.
inline Matrix reference_product(const Matrix& a, const Matrix& b, std::size_t n) {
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

inline Job product_job(Shape shape) {
  if (shape.cols > 1 << 24) throw std::bad_alloc();  // b would need petabytes; its count may wrap.
  return {.name = "Multiply",
          .shape = shape,
          .b_rows = shape.cols,
          .operations_per_thread = 2 * shape.cols,
          .on_cpu = multiply_on_cpu,
          .launch = launch_multiply,
          .reference = [=](const Matrix& a, const Matrix& b) {
            return reference_product(a, b, shape.cols);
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
