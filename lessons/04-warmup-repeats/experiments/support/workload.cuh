// The data for lesson 04's kernel, and two ways to flush it from the L2 cache.
#pragma once

#include "../../kernels.cuh"
#include "stopwatch.cuh"

// launch_fold as debug_build.cu compiles it, and whether that file really had -G.
void launch_debug_fold(const unsigned* in, unsigned* sums, std::size_t n);
bool debug_fold_has_g();

inline constexpr stopwatch::Random<unsigned> input_values{.seed = 4};

struct ColumnSum {
  std::size_t n;
  __host__ __device__ unsigned operator()(std::size_t column) const {
    unsigned sum = 0;
    for (std::size_t i = column; i < n; i += fold_width(n)) sum += values(i);
    return sum;
  }
  stopwatch::Random<unsigned> values = input_values;
};

struct Workload {
  explicit Workload(std::size_t count) : n(count), in(count), sums(fold_width(count)) {
    stopwatch::fill(in.span(), input_values);
  }
  void launch() const { launch_fold(in.data(), sums.data(), n); }
  void launch_without_store() const { launch_fold<false>(in.data(), sums.data(), n); }
  void launch_debug() const { launch_debug_fold(in.data(), sums.data(), n); }

  [[nodiscard]] stopwatch::Work work() const {
    return {.bytes_read = in.bytes(), .bytes_written = sums.bytes()};
  }
  [[nodiscard]] stopwatch::Check check() const {
    return stopwatch::matches(sums.span(), ColumnSum{.n = n});
  }
  void verify(const stopwatch::Launch& variant) const {
    stopwatch::require_right("fold", check(), variant);
  }

  std::size_t n;
  stopwatch::DeviceArray<unsigned> in;
  stopwatch::DeviceArray<unsigned> sums;
};

struct Constant {
  unsigned value;
  __host__ __device__ unsigned operator()(std::size_t /*index*/) const { return value; }
};

// A buffer four times as large as the L2 cache. Accessing all of it replaces the cache's contents.
struct CacheFlusher {
  explicit CacheFlusher(std::size_t l2_bytes)
      : zeros(4 * l2_bytes / sizeof(uint4), "the cache flush") {
    by_memset();
  }
  void by_memset() const { CUDA_CHECK(cudaMemsetAsync(zeros.data(), 0, zeros.bytes())); }
  void by_reading() const {
    stopwatch::read_zeros<<<blocks_over(zeros.size()), block_threads>>>(zeros.data(), zeros.size());
  }

  stopwatch::DeviceArray<uint4> zeros;
};
