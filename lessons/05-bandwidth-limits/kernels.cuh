// The two halves of a copy: a kernel that only reads, and one that only writes.
#pragma once

#include "stopwatch.cuh"

using Word = std::uint32_t;

// Word i of every buffer. Each differs from all the others, and a gigabyte is quick to make.
struct Pattern {
  __host__ __device__ Word operator()(std::size_t i) const {
    return static_cast<Word>(i + 1) * 2'654'435'761U;
  }
};

constexpr unsigned block_threads = 256;

// Adds up the words, `passes` times over, into one sum for each block. Without the sums the
// compiler would delete the loads. __ldcg goes past the L1 cache, so that only the L2 can help.
__global__ void read_only(const Word* words, std::size_t n, unsigned passes, Word* sums) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  Word sum = 0;
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (std::size_t i = thread; i < n / 4; i += threads) {
      const uint4 four = __ldcg(reinterpret_cast<const uint4*>(words) + i);
      sum += four.x + four.y + four.z + four.w;
    }
    if (thread < n % 4) sum += words[n - 1 - thread];
  }
  atomicAdd(&sums[blockIdx.x], sum);
}

// As many blocks as the card runs at once, so that the whole buffer is in use throughout.
inline unsigned reading_blocks() {
  int on_each = 0;
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, read_only, block_threads, 0));
  return on_each * stopwatch::device_attribute(cudaDevAttrMultiProcessorCount);
}

inline void launch_read_only(std::span<const Word> words, unsigned passes, std::span<Word> sums) {
  const auto blocks = static_cast<unsigned>(sums.size());
  read_only<<<blocks, block_threads>>>(words.data(), words.size(), passes, sums.data());
}

// Writes the pattern, 16 bytes a thread.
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

inline void launch_write_only(std::span<Word> words) {
  const unsigned blocks = stopwatch::blocks_for(words.size(), 4 * block_threads);
  write_only<<<blocks, block_threads>>>(words.data(), words.size());
}
