// What checks share: seeded data, and an output buffer that shows every stray or missing write.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>

#include "skipping.hpp"
#include "stopwatch.cuh"

namespace testing {

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = stopwatch::Random<T>{seed}(i);
  return values;
}

// Room for `count` elements on the GPU, between two guard zones, all of it poisoned. The output
// starts `offset` elements past a well-aligned address.
template <class T>
class GuardedOutput {
 public:
  explicit GuardedOutput(std::size_t count, std::size_t offset = 0)
      : count_(count), front_(guard + offset), whole_(front_ + count + guard) {
    CUDA_CHECK(cudaMemset(whole_.data(), poison, whole_.bytes()));
    stopwatch::finish_launches();
  }

  [[nodiscard]] T* data() const { return whole_.data() + front_; }
  [[nodiscard]] std::span<T> span() const { return {data(), count_}; }

  [[nodiscard]] std::vector<T> to_host() const {
    stopwatch::finish_launches();
    return download(front_, count_);
  }

  // The first difference from `expected` or damage to a guard zone, or an empty string.
  [[nodiscard]] std::string fault(const std::vector<T>& expected) const {
    const std::vector<T> found = to_host();
    for (std::size_t i = 0; i < count_; ++i) {
      if (found[i] == expected.at(i)) continue;  // Never true of NaN.
      return stopwatch::mismatch_text(i, found[i], expected[i]) +
             (is_poison(found[i]) ? ": it was never written" : "");
    }
    return guard_fault();
  }

  [[nodiscard]] std::string guard_fault() const {
    const auto intact = [](const std::vector<T>& v) {
      return std::all_of(v.begin(), v.end(), is_poison);
    };
    if (!intact(download(0, front_))) return "a write before the start";
    return intact(download(front_ + count_, guard)) ? "" : "a write past the end";
  }

 private:
  static constexpr std::size_t guard = 4096;
  static constexpr unsigned char poison = 0xFF;  // NaN, in a float.

  static bool is_poison(const T& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return std::all_of(bytes.begin(), bytes.end(),
                       [](std::byte b) { return b == std::byte{poison}; });
  }
  [[nodiscard]] std::vector<T> download(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    CUDA_CHECK(cudaMemcpy(values.data(), whole_.data() + first, count * sizeof(T),
                          cudaMemcpyDeviceToHost));
    return values;
  }

  std::size_t count_;
  std::size_t front_;
  stopwatch::DeviceArray<T> whole_;
};

}  // namespace testing
