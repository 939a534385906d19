// An output buffer that detects missing writes, and out-of-bounds writes near either end.
#pragma once

#include <algorithm>

#include "stopwatch/core/owners.cuh"
#include "stopwatch/verify/compare.hpp"

namespace stopwatch {
namespace detail {

// The bytes of a GuardedOutput, or of another array of a study, between their guard zones.
class GuardedMemory {
 public:
  // The elements start `offset` elements after an aligned address, and are poisoned. The guard
  // zones are poisoned too, except that the lowest byte of each element is `mark`. If two arrays
  // have different marks, a copy from one guard zone to the other is detected.
  GuardedMemory(std::size_t count, std::size_t element_bytes, std::size_t offset = 0,
                unsigned char mark = poison_byte, const std::string& name = "this size");

  [[nodiscard]] std::byte* data() const { return whole_.data() + front_ * element_bytes_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * element_bytes_; }
  [[nodiscard]] std::size_t element_bytes() const { return element_bytes_; }
  [[nodiscard]] std::span<const std::byte> with_guards() const { return whole_.span(); }

  // These synchronize the device before and after they access the memory.
  void poison() const;
  void reset_guards() const;
  void copy_from(const void* values) const;
  void copy_to(void* values) const;

  [[nodiscard]] std::string guard_fault() const;  // Empty if no guard zone was written.

 private:
  static constexpr std::size_t guard = 4096;
  [[nodiscard]] std::vector<std::byte> pattern(std::size_t count) const;

  std::size_t count_, element_bytes_, front_;
  unsigned char mark_;
  DeviceArray<std::byte> whole_;
};

}  // namespace detail

// Device memory for `count` elements, between two guard zones that must not be written. All of it
// starts poisoned. The output starts `offset` elements after an aligned address.
template <class T>
class GuardedOutput {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits. Use std::uint8_t.");

 public:
  explicit GuardedOutput(std::size_t count, std::size_t offset = 0)
      : memory_(count, sizeof(T), offset) {}
  explicit GuardedOutput(detail::GuardedMemory memory) : memory_(std::move(memory)) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  [[nodiscard]] std::span<T> span() const { return {data(), count()}; }
  [[nodiscard]] const detail::GuardedMemory& memory() const { return memory_; }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(count());
    memory_.copy_to(values.data());
    return values;
  }

  // Poisons the buffer again. An element whose expected value equals the poison (such as the byte
  // 255) is set to zero instead.
  template <class Close = Tolerance>
  void poison(const std::vector<T>& expected, const Close& close = {}) {
    const T poisoned = made_of<T>(poison_byte);
    std::vector<T> values;
    for (std::size_t i = 0, n = count(); i < n; ++i) {
      if (!detail::is_close(close, poisoned, expected.at(i))) continue;
      values.resize(n, poisoned);
      values[i] = made_of<T>(0);
    }
    before_ = std::move(values);
    is_in_place_ = false;
    restart();
  }

  void start_from(std::vector<T> values) {
    before_ = std::move(values);
    is_in_place_ = true;
    restart();
  }

  // Restores the values that poison() or start_from() last set.
  void restart() const {
    starts_from_values() ? memory_.copy_from(before_.data()) : memory_.poison();
    memory_.reset_guards();
  }

  // Describes the wrong elements, or a write to a guard zone. Returns an empty string if the output
  // is correct. For a matrix, pass `cols`.
  template <class Close = Tolerance>
  [[nodiscard]] std::string fault(const std::vector<T>& expected, std::size_t cols = 0,
                                  const Close& close = {}) const {
    if (expected.size() != count()) {
      return concat("the output has ", count(), " elements, but ", expected.size(),
                    " are expected");
    }
    if (expected.empty()) return detail::nothing_to_check;
    const std::vector<T> found = to_host();
    Mismatches wrong;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!detail::is_close(close, found[i], expected[i])) wrong.add(i, found[i], expected[i]);
    }
    if (wrong.count > 0) {
      const std::size_t i = wrong.first;
      const T before = starts_from_values() ? before_[i] : made_of<T>(detail::poison_now);
      return mismatch_text(i, found[i], expected[i], cols, before) + wrong.text(found.size());
    }
    std::string weak = weakness(expected, close);
    if (!weak.empty() && !is_proven(found, expected, weak)) return weak;
    if (detail::check_weakness.empty()) detail::check_weakness = weak;
    return guard_fault();
  }

  [[nodiscard]] std::string guard_fault() const { return memory_.guard_fault(); }

  // Returns a warning if `close` would accept an output that contains no result.
  template <class Close = Tolerance>
  [[nodiscard]] std::string weakness(const std::vector<T>& expected,
                                     const Close& close = {}) const {
    const auto accepts = [&](const auto& value_at) {
      bool differs = false;
      for (std::size_t i = 0, n = count(); i < n; ++i) {
        if (!detail::is_close(close, value_at(i), expected[i])) return false;
        differs = differs || !detail::is_close(Tolerance{}, value_at(i), expected[i]);
      }
      return differs;
    };
    if (accepts([](std::size_t) { return made_of<T>(0); })) return warning::accepts_zeros;
    if (!before_.empty() && accepts([&](std::size_t i) { return before_[i]; })) {
      return warning::accepts_input;
    }
    const auto poisoned = [](std::size_t) { return made_of<T>(poison_byte); };
    return detail::is_nan(poisoned(0)) && accepts(poisoned) ? warning::accepts_nan : "";
  }

 private:
  [[nodiscard]] std::size_t count() const { return memory_.bytes() / sizeof(T); }
  // A weak check still proves a result that does not depend on the weakness.
  static bool is_proven(const std::vector<T>& found, const std::vector<T>& expected,
                        const std::string& weakness) {
    if (weakness == warning::accepts_nan) return std::ranges::none_of(found, detail::is_nan<T>);
    return std::ranges::equal(found, expected, [](const T& a, const T& b) {
      return detail::is_close(Tolerance{}, a, b);
    });
  }
  [[nodiscard]] bool starts_from_values() const {
    return !before_.empty() && (is_in_place_ || detail::poison_now == poison_byte);
  }

  detail::GuardedMemory memory_;
  std::vector<T> before_;  // The values before the launch. Empty if all are poison.
  bool is_in_place_ = false;
};

}  // namespace stopwatch
