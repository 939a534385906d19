#include "cpu.hpp"

#include <algorithm>

// By default an x86 compiler keeps to the vector instructions of 2003. This has it compile a
// function for newer ones too, and pick the best when the program starts.
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

// The textbook's three loops. The innermost walks down a column of b, a new cache line each step.
void multiply_naively(const int* a, const int* b, int* c, Shape shape) {
  const std::size_t n = shape.cols;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t col = 0; col < n; ++col) {
      int sum = 0;
      for (std::size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
      c[row * n + col] = sum;
    }
  }
}

// The same sums with two loops swapped. The innermost walks along rows, so it uses all of each
// cache line, and the compiler turns it into vector instructions.
WIDEST_VECTORS void multiply_row(const int* a_row, const int* b, int* c_row, std::size_t n) {
  std::fill_n(c_row, n, 0);
  for (std::size_t k = 0; k < n; ++k) {
    const int factor = a_row[k];
    for (std::size_t col = 0; col < n; ++col) c_row[col] += factor * b[k * n + col];
  }
}

WIDEST_VECTORS void add_row(const int* a_row, const int* b_row, int* c_row, std::size_t n) {
  for (std::size_t col = 0; col < n; ++col) c_row[col] = a_row[col] + b_row[col];
}

// One round of the kernel's stir().
WIDEST_VECTORS void stir_row(int* row, std::size_t n) {
  for (std::size_t col = 0; col < n; ++col) {
    const auto bits = static_cast<unsigned>(row[col]);
    row[col] = static_cast<int>((bits ^ (bits >> 15)) * 2'654'435'761U);
  }
}

// Calls work(start) with the index at which each row starts. OpenMP keeps its threads between
// calls, so the CPU is not charged for starting them.
template <class Work>
void for_each_row(Shape shape, Cores cores, const Work& work) {
  const auto rows = static_cast<std::ptrdiff_t>(shape.rows);
  if (cores == Cores::one) {
    for (std::ptrdiff_t row = 0; row < rows; ++row) work(row * shape.cols);
    return;
  }
#pragma omp parallel for
  for (std::ptrdiff_t row = 0; row < rows; ++row) work(row * shape.cols);
}

int all_cores() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}

void add_on_cpu(const int* a, const int* b, int* c, Shape shape, Cores cores) {
  for_each_row(shape, cores, [=](std::size_t at) { add_row(a + at, b + at, c + at, shape.cols); });
}

void multiply_on_cpu(const int* a, const int* b, int* c, Shape shape, Cores cores) {
  for_each_row(shape, cores, [=](std::size_t at) { multiply_row(a + at, b, c + at, shape.cols); });
}

void add_and_stir_on_cpu(const int* a, const int* b, int* c, Shape shape, int rounds, Cores cores) {
  for_each_row(shape, cores, [=](std::size_t at) {
    add_row(a + at, b + at, c + at, shape.cols);
    for (int round = 0; round < rounds; ++round) stir_row(c + at, shape.cols);
  });
}
