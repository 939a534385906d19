// Step 6: the size of the matrices decides the size of the tiles.
#pragma once

#include "5_pipeline.cuh"

struct SmallSizes {
  static constexpr unsigned rows = 64, cols = 64;
  static constexpr unsigned thread_rows = 8, thread_cols = 4;
  static constexpr unsigned depth = 16;
  static constexpr unsigned blocks_per_sm = 4;
};
using SmallTiles = Tiling<SmallSizes>;

// A block also computes the part of its tile that is outside C. So a narrow C gets narrow tiles, of
// 32 or 64 columns, whose four warps are one below the other.
template <unsigned Cols>
struct NarrowSizes {
  static constexpr unsigned rows = 128, cols = Cols;
  static constexpr unsigned thread_rows = 8, thread_cols = Cols / 8;
  static constexpr unsigned depth = 16;
  static constexpr unsigned blocks_per_sm = Cols == 32 ? 4 : 3;
};
using NarrowTiles = Tiling<NarrowSizes<64>>;
using VeryNarrowTiles = Tiling<NarrowSizes<32>>;

// These three values were chosen so that the estimate makes good choices on an H100.
constexpr double small_tile_cost = 1.15;  // Small tiles need more loads for each multiply-add.
constexpr double fixed_columns = 64;      // The cost of a block's start and end, in columns of A.
constexpr double idle_blocks = 0.75;      // An SM's last block cannot keep it busy on its own.

inline unsigned sm_count() { return stopwatch::device_attribute(cudaDevAttrMultiProcessorCount); }

// The kernel ends when the SM with the most blocks has finished. This estimates that SM's work, if
// each block multiplies `columns` columns of A.
template <class T>
double estimated_time(std::size_t blocks, double columns, unsigned sms) {
  const double blocks_on_one_sm = stopwatch::blocks_for(blocks, sms) + idle_blocks;
  const double cost = std::is_same_v<T, SmallTiles> ? small_tile_cost : 1;
  return blocks_on_one_sm * T::rows * T::cols * (columns + fixed_columns) * cost;
}

// True if C is one narrow tile wide, and has enough of these tiles to fill all SMs.
inline bool is_tall_and_narrow(std::size_t m, std::size_t n, unsigned sms) {
  return n <= NarrowTiles::cols && NarrowTiles::tiles(m, n) >= sms * NarrowTiles::blocks_per_sm;
}

// In rows as short as these, single floats are faster than float4s.
template <class T>
void launch_narrow(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                   std::size_t n) {
  matmul_pipeline<T, false><<<T::tiles(m, n), T::threads>>>(Matrix{a, m, k}, Matrix{b, k, n}, c);
}

inline void launch_tile_choice(const float* a, const float* b, float* c, std::size_t m,
                               std::size_t k, std::size_t n) {
  const unsigned sms = sm_count();
  if (is_tall_and_narrow(m, n, sms)) {
    if (n <= VeryNarrowTiles::cols) return launch_narrow<VeryNarrowTiles>(a, b, c, m, k, n);
    return launch_narrow<NarrowTiles>(a, b, c, m, k, n);
  }
  const auto columns = static_cast<double>(k);
  if (estimated_time<SmallTiles>(SmallTiles::tiles(m, n), columns, sms) <
      estimated_time<LargeTiles>(LargeTiles::tiles(m, n), columns, sms)) {
    launch_pipeline<SmallTiles>(a, b, c, m, k, n);
  } else {
    launch_pipeline<LargeTiles>(a, b, c, m, k, n);
  }
}
