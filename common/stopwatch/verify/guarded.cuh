// An output buffer that detects missing writes, and out-of-bounds writes near either end.
#pragma once

#include <algorithm>

#include "stopwatch/core/owners.cuh"
#include "stopwatch/verify/compare.hpp"

namespace stopwatch {

// Device memory for `count` elements, between two guard zones that must not be written. All of it
// starts poisoned. The output starts `offset` elements after an aligned address.
template <class T>
class GuardedOutput {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits. Use std::uint8_t.");

 public:
  explicit GuardedOutput(std::size_t count, std::size_t offset = 0)
      : count_(count), front_(guard + offset), whole_(front_ + count + guard) {
    STOPWATCH_CHECK(cudaMemset(whole_.data(), poison_byte, whole_.bytes()));
    finish_launches();
  }

  [[nodiscard]] T* data() const { return whole_.data() + front_; }
  [[nodiscard]] std::span<T> span() const { return {data(), count_}; }

  [[nodiscard]] std::vector<T> to_host() const {
    finish_launches();
    return copy_to_host(front_, count_);
  }

  // Poisons the buffer again. An element whose expected value equals the poison (such as the byte
  // 255) is set to zero instead.
  template <class Close = Tolerance>
  void poison(const std::vector<T>& expected, const Close& close = {}) {
    std::vector<T> values(count_, made_of<T>(poison_byte));
    for (std::size_t i = 0; i < count_; ++i) {
      if (close(values[i], expected.at(i))) values[i] = made_of<T>(0);
    }
    start_from(std::move(values));
  }

  void start_from(std::vector<T> values) {
    before_ = std::move(values);
    STOPWATCH_CHECK(cudaMemset(whole_.data(), poison_byte, whole_.bytes()));
    STOPWATCH_CHECK(cudaMemcpy(data(), before_.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
    finish_launches();
  }

  // Describes the first wrong element, or a write to a guard zone. Returns an empty string if the
  // output is correct. For a matrix, pass `cols`.
  template <class Close = Tolerance>
  [[nodiscard]] std::string fault(const std::vector<T>& expected, std::size_t cols = 0,
                                  const Close& close = {}) const {
    const std::vector<T> found = to_host();
    for (std::size_t i = 0; i < count_; ++i) {
      if (close(found[i], expected.at(i))) continue;
      return mismatch_text(i, found[i], expected[i], cols,
                           before_.empty() ? made_of<T>(poison_byte) : before_[i]);
    }
    return guard_fault();
  }

  [[nodiscard]] std::string guard_fault() const {
    const std::vector<T> ahead = copy_to_host(0, front_),
                         behind = copy_to_host(front_ + count_, guard);
    const auto written = [](const T& v) { return !detail::same_bytes(v, made_of<T>(poison_byte)); };
    if (const auto at = std::find_if(ahead.rbegin(), ahead.rend(), written); at != ahead.rend()) {
      return concat("a write before the start, at element ", ahead.rbegin() - at - 1);
    }
    const auto at = std::find_if(behind.begin(), behind.end(), written);
    if (at == behind.end()) return "";
    return concat("a write past the end, at element ", count_ + (at - behind.begin()));
  }

 private:
  static constexpr std::size_t guard = 4096;

  [[nodiscard]] std::vector<T> copy_to_host(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    STOPWATCH_CHECK(cudaMemcpy(values.data(), whole_.data() + first, count * sizeof(T),
                               cudaMemcpyDeviceToHost));
    return values;
  }

  std::size_t count_;
  std::size_t front_;
  DeviceArray<T> whole_;
  std::vector<T> before_;  // The values before the launch. Empty if all are poison.
};

}  // namespace stopwatch
