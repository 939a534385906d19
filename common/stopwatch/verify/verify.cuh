// Generates inputs and verifies outputs on the GPU. The values are functions of the index, so no
// reference array is needed, and verifying a gigabyte takes milliseconds.
#pragma once

#include "stopwatch/core/owners.cuh"
#include "stopwatch/verify/check.hpp"
#include "stopwatch/verify/compare.hpp"

namespace stopwatch {

namespace detail {

inline constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;  // 2^64 divided by the golden ratio.

__host__ __device__ inline std::uint64_t mix_bits(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * golden;
  return bits;
}

}  // namespace detail

// Element i of a seeded random sequence: any value of an integer type, or for a floating-point
// type, including __half and __nv_bfloat16, a value in [-1, 1).
template <class T>
struct Random {
  std::uint64_t seed = 1;
  __host__ __device__ T operator()(std::size_t i) const {
    const std::uint64_t bits = detail::mix_bits(i + (seed << 41) + 1);
    if constexpr (std::is_same_v<T, double>) {
      return static_cast<T>(bits >> 11) / 0x1p52 - 1;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(bits >> 40) / (1 << 23) - 1;
    } else if constexpr (std::is_same_v<T, bool>) {
      return (bits >> 63) != 0;
    } else if constexpr (std::is_class_v<T> && sizeof(T) <= 2 && detail::Number<T>) {
      const T rounded(Random<float>{seed}(i));
      return static_cast<float>(rounded) < 1 ? rounded : T(-1.0F);
    } else {
      return static_cast<T>(bits >> (64 - 8 * sizeof(T)));
    }
  }
};

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
  require_host_memory(count * sizeof(T));
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = Random<T>{seed}(i);
  return values;
}

namespace detail {

inline constexpr unsigned sweep_threads = 256, most_sweep_blocks = 2048;

// The grid of a kernel with a grid-stride loop over n elements.
inline unsigned sweep_blocks(std::size_t n) {
  return std::clamp<std::size_t>(n / sweep_threads, 1, most_sweep_blocks);
}

template <class T, class Values>
__global__ void write_values(T* data, std::size_t n, Values values) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    data[i] = values(i);
  }
}

struct DeviceMismatches {
  unsigned long long count, first;
  unsigned long long largest_error_bits;  // Positive doubles have the same order as their bits.
};

template <class T, class Values>
__global__ void find_wrong(const T* data, std::size_t n, Values values, DeviceMismatches* all) {
  unsigned long long count = 0, first = 0;
  double largest = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const auto expected = values(i);
    if constexpr (Number<T> && std::is_class_v<T> &&
                  sizeof(T) <= 2) {  // Old GPUs lack == for these.
      if (static_cast<float>(data[i]) == static_cast<float>(expected)) continue;
    } else if (data[i] == expected) {  // Always false for NaN.
      continue;
    }
    if (count++ == 0) first = i;
    if constexpr (Number<T>) {
      using Wide = std::conditional_t<std::is_arithmetic_v<T>, double, float>;
      const double error = fabs(static_cast<Wide>(data[i]) - static_cast<Wide>(expected));
      largest = error >= 0 ? fmax(largest, error) : HUGE_VAL;
    }
  }
  if (count == 0) return;
  unsigned long long bits = 0;
  memcpy(&bits, &largest, sizeof bits);
  atomicAdd(&all->count, count);
  atomicMin(&all->first, first);
  atomicMax(&all->largest_error_bits, bits);
}

}  // namespace detail

template <class T, class Values>
void fill(std::span<T> device_data, Values values) {
  detail::write_values<<<detail::sweep_blocks(device_data.size()), detail::sweep_threads>>>(
      device_data.data(), device_data.size(), values);
  finish_launches();
}

// Returns a Check that poisons `output` (device memory), so that an old result cannot pass. After
// the launch, it compares each element exactly with expected(i). For a matrix, pass `cols`.
template <class T, class Values>
Check matches(std::span<T> output, Values expected, std::size_t cols = 0) {
  return [=](const Launch& launch) -> std::string {
    if (output.empty()) return detail::nothing_to_check;
    const DeviceArray<detail::DeviceMismatches> on_device(
        std::vector<detail::DeviceMismatches>{{0, output.size(), 0}});
    STOPWATCH_CHECK(cudaMemset(output.data(), detail::poison_now, output.size_bytes()));
    finish_launches();
    launch();
    finish_launches();
    detail::find_wrong<<<detail::sweep_blocks(output.size()), detail::sweep_threads>>>(
        output.data(), output.size(), expected, on_device.data());
    finish_launches();
    const auto [count, index, error_bits] = on_device.to_host()[0];
    if (count == 0) return "";
    Mismatches wrong{.count = count};
    if (error_bits != 0) std::memcpy(&wrong.largest_error, &error_bits, sizeof error_bits);
    T found{};
    STOPWATCH_CHECK(cudaMemcpy(&found, output.data() + index, sizeof(T), cudaMemcpyDeviceToHost));
    return mismatch_text<T, T>(index, found, expected(index), cols) + wrong.text(output.size());
  };
}

// The same for output in host memory.
template <class T, class Values>
Check matches_on_host(std::span<T> output, Values expected) {
  return [=](const Launch& run) -> std::string {
    if (output.empty()) return detail::nothing_to_check;
    std::memset(output.data(), detail::poison_now, output.size_bytes());
    run();
    Mismatches wrong;
    for (std::size_t i = 0; i < output.size(); ++i) {
      if (output[i] != expected(i)) wrong.add<T, T>(i, output[i], expected(i));
    }
    if (wrong.count == 0) return "";
    return mismatch_text<T, T>(wrong.first, output[wrong.first], expected(wrong.first)) +
           wrong.text(output.size());
  };
}

// Verifies code that you time without measure(). Throws if the output is wrong.
inline void require_right(const std::string& name, const Check& check, const Launch& launch) {
  const std::string fault = check(launch);
  if (!fault.empty()) throw std::runtime_error(name + " is wrong: " + fault);
}

}  // namespace stopwatch
