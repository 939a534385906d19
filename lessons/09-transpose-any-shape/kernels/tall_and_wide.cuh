// What steps 4 and 5 both use. Their matrices have one short side. A tile covers all of that side,
// and as much of the long side as a block can hold, so that almost no thread is idle.
#pragma once

#include "helpers.cuh"

namespace any_shape {

constexpr unsigned block_threads = 512;
constexpr unsigned block_floats = block_threads * floats_per_thread;

// The GPU has no instruction for integer division, so `divide` multiplies by 2^32 / value instead.
// The result is exact if i * value is less than 2^32. `value` must be at least 2.
struct Divisor {
  explicit Divisor(unsigned by) : value(by), inverse(0xFFFFFFFF / by + 1) {}

  struct Result {
    unsigned quotient, remainder;
  };
  [[nodiscard]] __device__ Result divide(unsigned i) const {
    const unsigned quotient = __umulhi(i, inverse);  // The upper 32 bits of i * inverse.
    return {quotient, i - quotient * value};
  }

  unsigned value, inverse;
};

// Padding, as in lesson 08: if the row length is odd, a column is spread over all 32 banks.
__host__ __device__ inline unsigned padded(unsigned length) { return length | 1; }
// Padding adds the most to rows of 2 floats, which become rows of 3.
__host__ __device__ constexpr unsigned with_padding(unsigned floats) { return floats / 2 * 3; }

}  // namespace any_shape
