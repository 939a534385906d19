// A copy reads and writes. To measure each separately, one kernel only reads and one only writes.
#pragma once

#include "timer.cuh"

using Word = std::uint32_t;

// The test data: returns word i of a buffer. All words are different, and are fast to compute.
struct Pattern {
  __host__ __device__ Word operator()(std::size_t i) const {
    return static_cast<Word>(i + 1) * 2'654'435'761U;
  }
};

constexpr unsigned block_threads = 256;

constexpr unsigned loads_per_thread = 16;
constexpr std::size_t words_per_block = std::size_t{4} * loads_per_thread * block_threads;

// Each block adds up its words. Without the sums, the compiler would remove the loads.
// __ldcg bypasses the L1 cache, so the data comes from the L2 cache or from device memory.
__global__ void read_only(const Word* words, std::size_t n, Word* sums) {
  const std::size_t first = blockIdx.x * words_per_block / 4 + threadIdx.x;
  Word sum = first < n % 4 ? words[n - 1 - first] : 0;  // The last n % 4 words.
  for (std::size_t k = 0; k < loads_per_thread; ++k) {
    const std::size_t i = first + k * block_threads;
    if (i < n / 4) {
      const uint4 four = __ldcg(reinterpret_cast<const uint4*>(words) + i);
      sum += four.x + four.y + four.z + four.w;
    }
  }
  atomicAdd(&sums[blockIdx.x], sum);
}

inline unsigned reading_blocks(std::size_t n) { return stopwatch::blocks_for(n, words_per_block); }

// The kernel ignores blockIdx.y, so each row of the grid is one more pass over the same words.
inline void launch_read_only(const Word* words, std::size_t n, unsigned passes, Word* sums) {
  const dim3 grid(reading_blocks(n), passes);
  read_only<<<grid, block_threads>>>(words, n, sums);
}

// Writes the test data. Each thread writes 16 bytes with one vectorized store.
__global__ void write_only(Word* words, std::size_t n) {
  const Pattern word;
  const std::size_t i = 4 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    *reinterpret_cast<uint4*>(words + i) =
        make_uint4(word(i), word(i + 1), word(i + 2), word(i + 3));
  } else {
    for (std::size_t k = i; k < n; ++k) words[k] = word(k);
  }
}

inline void launch_write_only(Word* words, std::size_t n) {
  const unsigned blocks = stopwatch::blocks_for(n, 4 * block_threads);
  write_only<<<blocks, block_threads>>>(words, n);
}
