// Device memory between two guard zones, which detect out-of-bounds writes near either end.
#pragma once

#include "stopwatch/core/owners.cuh"
#include "stopwatch/verify/compare.hpp"

namespace stopwatch::detail {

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

}  // namespace stopwatch::detail
