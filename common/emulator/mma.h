// WMMA, for 16 x 16 x 16 with float sums. Each thread has half a row of the sums, and loads all the
// inputs that those need. A GPU loads in another way, so these accesses are not counted.
#pragma once

#include "cuda_fp16.h"

namespace emulator {

using Matrix16 = float[16][16];
void read_fragment(Matrix16& to, const void* from, unsigned stride, int mantissa_bits,
                   bool transposes);
void write_sums(float* to, const float (&sums)[8], unsigned stride, bool transposes);
void add_products(float (&sums)[8], const Matrix16& a, const Matrix16& b_transposed);

}  // namespace emulator

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t : std::uint8_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  static_assert(M == 16 && N == 16 && K == 16, "The emulator has only 16 x 16 x 16 fragments.");
  emulator::Matrix16 along_k;
};
template <>
struct fragment<accumulator, 16, 16, 16, float> {
  static constexpr int num_elements = 8;
  float x[num_elements];
};
using Sums = fragment<accumulator, 16, 16, 16, float>;

inline void fill_fragment(Sums& sums, float value) { std::fill_n(sums.x, 8, value); }

template <class Use, class T, class Layout>
void load_matrix_sync(fragment<Use, 16, 16, 16, T, Layout>& to, const T* from, unsigned stride) {
  const bool transposes = std::is_same_v<Use, matrix_a> != std::is_same_v<Layout, row_major>;
  emulator::read_fragment(to.along_k, from, stride, T::mantissa_bits, transposes);
}

void mma_sync(Sums& result, const auto& a, const auto& b, const Sums& sums) {
  result = sums;
  emulator::add_products(result.x, a.along_k, b.along_k);
}

inline void store_matrix_sync(float* to, const Sums& sums, unsigned stride, layout_t layout) {
  emulator::write_sums(to, sums.x, stride, layout == mem_col_major);
}

}  // namespace nvcuda::wmma
