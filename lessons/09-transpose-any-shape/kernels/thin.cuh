// What steps 4 and 5 share, for matrices with one short side. A block takes all of that side, and
// as much of the long one as it can hold. Its threads are spread over that tile.
#pragma once

#include "pieces.cuh"

namespace any_shape {

constexpr unsigned thin_threads = 512;
constexpr unsigned thin_floats = thin_threads * turns;  // What a block can hold.

// The GPU has no instruction that divides integers. This multiplies by 2^32 / value instead,
// which is exact while i x value is below 2^32. `value` is at least 2.
struct Divisor {
  explicit Divisor(unsigned by) : value(by), inverse(0xFFFFFFFF / by + 1) {}

  struct Parts {
    unsigned quotient, remainder;
  };
  [[nodiscard]] __device__ Parts split(unsigned i) const {
    const unsigned quotient = __umulhi(i, inverse);
    return {quotient, i - quotient * value};
  }

  unsigned value, inverse;
};

// Lesson 08's padding: rows of an odd length put a column in 32 different banks.
__host__ __device__ inline unsigned padded(unsigned length) { return length | 1; }
constexpr unsigned staged_floats = thin_floats / 2 * 3;  // Rows of 2 gain the most by it.

}  // namespace any_shape
