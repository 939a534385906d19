// The 16-bit floating-point types. They convert to and from float, and have no other operations.
#pragma once

#include "language.hpp"

namespace emulator {

// The first rounds to the nearest value.
std::uint16_t to_float16(float value, int mantissa_bits);
float from_float16(std::uint16_t bits, int mantissa_bits);

template <int MantissaBits>
struct Float16 {
  static constexpr int mantissa_bits = MantissaBits;
  Float16() = default;
  __device__ Float16(float value) : bits(to_float16(value, MantissaBits)) {}
  __device__ operator float() const { return from_float16(bits, MantissaBits); }
  std::uint16_t bits;
};

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
using __half = emulator::Float16<10>;
using __nv_bfloat16 = emulator::Float16<7>;
// NOLINTEND(bugprone-reserved-identifier)
