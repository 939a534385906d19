// Step 7: prefetching in bursts, and pointers with any alignment.
#pragma once

#include "5_vectorized.cuh"

struct Bursts {
  std::size_t bytes;  // Of input in each. It is a power of two.
  std::size_t lead;   // How far ahead of its first thread a burst starts.
};

// The threads at the start of each stretch of input ask the L2 for a whole stretch, 64 bytes each.
// So memory does its reading in bursts, and only writes in between.
__device__ inline void prefetch(const std::int8_t* in, std::size_t n, std::size_t thread,
                                Bursts bursts) {
  const std::size_t into_stretch = 4 * thread & (bursts.bytes - 1);
  const std::size_t into_burst = into_stretch / 4 * 64;
  const std::size_t i = 4 * thread - into_stretch + bursts.lead + into_burst;
  if (into_burst < bursts.bytes && i < n) asm volatile("prefetch.global.L2 [%0];" ::"l"(in + i));
}

// A burst must stay in the L2 until it is used, and start beyond the threads that are running.
inline Bursts bursts_for(std::size_t n) {
  int device = 0, l2_bytes = 0, sms = 0, threads_per_sm = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  CUDA_CHECK(
      cudaDeviceGetAttribute(&threads_per_sm, cudaDevAttrMaxThreadsPerMultiProcessor, device));
  std::size_t bytes = 1;
  while (2 * bytes <= std::min<std::size_t>(l2_bytes / 6, n / 8 + 1)) bytes *= 2;
  return {bytes, std::size_t{4} * sms * threads_per_sm};
}

// The first `head` elements bring `out` to a boundary; they and the last few go one at a time. If
// `in` is then off its own boundary, its loads stay narrow.
template <bool InputAligned>
__global__ void convert_tuned(const std::int8_t* in, float* out, std::size_t n, std::size_t head,
                              Bursts bursts) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  prefetch(in, n, thread, bursts);
  const std::size_t i = head + 4 * thread;
  if (i + 4 <= n) {
    const char4 four = InputAligned ? __ldcs(reinterpret_cast<const char4*>(in + i))
                                    : make_char4(in[i], in[i + 1], in[i + 2], in[i + 3]);
    __stcs(reinterpret_cast<float4*>(out + i), to_floats(four));
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
  if (thread < head) out[thread] = in[thread];
}

inline void launch_tuned(const std::int8_t* in, float* out, std::size_t n) {
  if (n == 0) return;
  // 16 bytes would make the stores legal. 128 also keeps each warp's on whole cache lines.
  const std::size_t bytes_to_boundary = (128 - reinterpret_cast<std::uintptr_t>(out) % 128) % 128;
  const std::size_t head = std::min(n, bytes_to_boundary / sizeof(float));
  const unsigned blocks = blocks_for(n, 4 * block_threads);
  if (reinterpret_cast<std::uintptr_t>(in + head) % 4 == 0) {
    convert_tuned<true><<<blocks, block_threads>>>(in, out, n, head, bursts_for(n));
  } else {
    convert_tuned<false><<<blocks, block_threads>>>(in, out, n, head, bursts_for(n));
  }
}
