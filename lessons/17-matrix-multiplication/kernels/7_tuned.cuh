// Step 7: split-K. If there are too few tiles to fill the GPU, several blocks share each tile.
#pragma once

#include "4_double_buffering.cuh"
#include "6_tile_choice.cuh"

constexpr unsigned max_parts = 8;
constexpr double atomic_columns = 32;  // The cost of adding a tile to C, in columns of A.

__device__ inline void add_to(float* at, float value) { atomicAdd(at, value); }
__device__ inline void add_to(float4* at, float4 four) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(at, four);
#else
  add_to(&at->x, four.x);
  add_to(&at->y, four.y);
  add_to(&at->z, four.z);
  add_to(&at->w, four.w);
#endif
}

// Block (x, y) multiplies part y of A's columns, and adds its sums to tile x of C. The order of
// these additions is not fixed, so the last bits of C can differ from run to run.
template <class T, bool Vectorized>
__global__ void __launch_bounds__(T::threads, T::blocks_per_sm)
    matmul_split_k(Matrix a, Matrix b, float* c, std::size_t columns_per_part) {
  typename T::Sums sums = {};
  const std::size_t first = blockIdx.y * columns_per_part;
  multiply_in_pipeline<T, Vectorized>(sums, a, b, first, min(first + columns_per_part, a.cols));
  write_results<T, Vectorized>(sums, c, a.rows, b.cols,
                               [](auto* at, auto sum) { add_to(at, sum); });
}

template <class T>
void launch_split_k(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                    std::size_t n, unsigned parts) {
  if (parts == 1) return launch_pipeline<T>(a, b, c, m, k, n);
  CUDA_CHECK(cudaMemsetAsync(c, 0, m * n * sizeof(float)));
  const std::size_t slices_per_part = stopwatch::blocks_for(k, parts * T::depth);
  const auto split_k =
      can_vectorize({b, k, n}, c) ? matmul_split_k<T, true> : matmul_split_k<T, false>;
  split_k<<<dim3(T::tiles(m, n), parts), T::threads>>>(Matrix{a, m, k}, Matrix{b, k, n}, c,
                                                       slices_per_part * T::depth);
}

struct Split {
  unsigned parts;
  double time;
};

// Returns the number of parts with the lowest estimated time. More parts must gain at least 3%.
template <class T>
Split best_split(std::size_t m, std::size_t k, std::size_t n, unsigned sms) {
  Split best = {0, INFINITY};
  for (unsigned parts = 1; parts <= max_parts; ++parts) {
    const double columns = static_cast<double>(k) / parts + (parts > 1 ? atomic_columns : 0);
    const double time = estimated_time<T>(std::size_t{T::tiles(m, n)} * parts, columns, sms);
    if (time < 0.97 * best.time) best = {parts, time};
  }
  return best;
}

// This depends on the compute capability that the kernels were compiled for.
inline bool has_async_copies() {
  cudaFuncAttributes kernel{};
  CUDA_CHECK(cudaFuncGetAttributes(&kernel, matmul_pipeline<LargeTiles, true>));
  return kernel.ptxVersion >= 80;
}

inline void launch_tuned(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                         std::size_t n) {
  if (!has_async_copies()) return launch_double_buffering(a, b, c, m, k, n);
  const unsigned sms = sm_count();
  if (is_tall_and_narrow(m, n, sms)) return launch_tile_choice(a, b, c, m, k, n);
  const Split with_large = best_split<LargeTiles>(m, k, n, sms);
  const Split with_small = best_split<SmallTiles>(m, k, n, sms);
  if (with_small.time < with_large.time) {
    launch_split_k<SmallTiles>(a, b, c, m, k, n, with_small.parts);
  } else {
    launch_split_k<LargeTiles>(a, b, c, m, k, n, with_large.parts);
  }
}
