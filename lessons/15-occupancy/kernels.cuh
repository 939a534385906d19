// The kernels of lesson 15, and their theoretical occupancy.
#pragma once

#include <array>
#include <functional>
#include <numeric>

#include "timer.cuh"

// A grid-stride loop, so any grid works. Each thread has one load in flight.
__global__ void twice(const float* in, float* out, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = 2 * in[i];
  }
}

struct Occupancy {
  int blocks_per_sm;
  double percent;  // The theoretical occupancy.
  int wave;        // The blocks that the whole GPU can run at the same time.
};

// Asks CUDA how many blocks of this kernel fit on one SM. It does not run the kernel.
template <class Kernel>
Occupancy occupancy_of(Kernel kernel, int threads, std::size_t shared_bytes = 0) {
  int blocks = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
  const int warps = blocks * ((threads + 31) / 32);
  const int most_warps = stopwatch::device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 32;
  return {blocks, 100.0 * warps / most_warps,
          blocks * stopwatch::device_attribute(cudaDevAttrMultiProcessorCount)};
}

// The same work as `twice`, in a form that needs less occupancy.
// Each thread starts `loads` loads before it uses the first one. Each of them needs a register.
// A warp works on 32 * loads consecutive elements, so a block must consist of whole warps.
template <std::size_t loads>
__device__ void twice_in_groups(const float* in, float* out, std::size_t n) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t stride = loads * blockDim.x * gridDim.x;
  for (std::size_t first = thread / 32 * 32 * loads + thread % 32; first < n; first += stride) {
    const auto left = static_cast<unsigned>(min(n - first, 32 * loads));
    float loaded[loads];
    for (std::size_t k = 0; k < loads; ++k) loaded[k] = 32 * k < left ? in[first + 32 * k] : 0;
    for (std::size_t k = 0; k < loads; ++k) {
      if (32 * k < left) out[first + 32 * k] = 2 * loaded[k];
    }
  }
}

__global__ void twice_with_16_loads(const float* in, float* out, std::size_t n) {
  twice_in_groups<16>(in, out, n);
}

constexpr int live_values = 96;

// A compute-bound kernel that needs about 100 registers per thread.
// __launch_bounds__ tells the compiler that `min_blocks` blocks of `threads` threads must fit on
// one SM. The compiler then limits the registers, and keeps the other values in local memory.
template <int threads, int min_blocks>
__global__ void __launch_bounds__(threads, min_blocks)
    mix(const unsigned* in, unsigned* out, std::size_t n, int rounds) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= n) return;
  unsigned values[live_values];  // The loops over k are unrolled, so each value can be a register.
#pragma unroll
  for (int k = 0; k < live_values; ++k) values[k] = in[i] + k;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < live_values; ++k)
      values[k] = 77 * values[k] + values[(k + 1) % live_values];
  }
  unsigned result = 0;
#pragma unroll
  for (const unsigned value : values) result ^= value;
  out[i] = result;
}

using MixKernel = void (*)(const unsigned* in, unsigned* out, std::size_t n, int rounds);

// The expected result for one element.
inline unsigned mix_on_cpu(unsigned first, int rounds) {
  std::array<unsigned, live_values> values{};
  std::iota(values.begin(), values.end(), first);
  for (int round = 0; round < rounds; ++round) {
    for (int k = 0; k + 1 < live_values; ++k) values[k] = 77 * values[k] + values[k + 1];
    values.back() = 77 * values.back() + values.front();
  }
  return std::accumulate(values.begin(), values.end(), 0U, std::bit_xor());
}

// A compute-bound kernel whose threads take one of two paths.
// The path changes after every `group` threads. Both paths have the same amount of work.
__global__ void two_paths(const unsigned* in, unsigned* out, std::size_t n, int rounds,
                          unsigned group) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned value = in[i];
  if (threadIdx.x / group % 2 == 0) {
    for (int round = 0; round < rounds; ++round) value = 77 * (value ^ (value >> 7));
  } else {
    for (int round = 0; round < rounds; ++round) value = 91 * (value ^ (value >> 9));
  }
  out[i] = value;
}

// The expected result for one element.
inline unsigned path_on_cpu(unsigned value, int rounds, bool is_first) {
  for (int round = 0; round < rounds; ++round) {
    value = (is_first ? 77 : 91) * (value ^ (value >> (is_first ? 7 : 9)));
  }
  return value;
}
