// The data that lesson 04 times its kernel on, and the two ways to push it out of the cache.
#pragma once

#include "kernels.cuh"
#include "stopwatch.cuh"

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

__global__ void set_all(unsigned* out, std::size_t n, unsigned value) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}

struct Constant {
  unsigned value;
  __host__ __device__ unsigned operator()(std::size_t /*index*/) const { return value; }
};

// The store never happens, as the buffer holds zeros. The compiler cannot know, so the load stays.
__global__ void read_all(uint4* zeros, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const uint4 four = zeros[i];
  if ((four.x | four.y | four.z | four.w) != 0) zeros[i] = {};
}

// A buffer four times the L2's size. Going through it leaves nothing else in the cache.
struct Evictor {
  explicit Evictor(std::size_t l2_bytes) : zeros(4 * l2_bytes / sizeof(uint4)) { by_memset(); }
  void by_memset() const { CUDA_CHECK(cudaMemsetAsync(zeros.data(), 0, zeros.bytes())); }
  void by_reading() const {
    read_all<<<blocks_over(zeros.size()), block_threads>>>(zeros.data(), zeros.size());
  }

  stopwatch::DeviceArray<uint4> zeros;
};
