// Step 7: prefetching in bursts, and pointers with any alignment.
#pragma once

#include "5_vectorized.cuh"

struct Bursts {
  std::size_t bytes;  // The size of one burst, and of one segment of the input. A power of two.
  std::size_t lead;   // The bytes from the start of a segment to the start of its burst.
};

// The first threads of each segment prefetch one segment's worth of input, 64 bytes per thread.
// Device memory then reads in bursts, and only writes between the bursts.
__device__ inline void prefetch(const std::int8_t* in, std::size_t n, std::size_t thread,
                                Bursts bursts) {
  const std::size_t into_segment = 4 * thread & (bursts.bytes - 1);
  const std::size_t into_burst = into_segment / 4 * 64;
  const std::size_t i = 4 * thread - into_segment + bursts.lead + into_burst;
  if (into_burst < bursts.bytes && i < n) asm volatile("prefetch.global.L2 [%0];" ::"l"(in + i));
}

// A burst must stay in the L2 cache until it is used. It must also start after the input that the
// running threads are already loading.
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

// `out + head` is aligned. The first `head` elements and the tail are converted one at a time.
// If `in + head` is not aligned to 4 bytes, the kernel loads single bytes.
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
  // A float4 needs only 16-byte alignment. With 128, each warp also stores whole cache lines.
  const std::size_t bytes_to_boundary = (128 - reinterpret_cast<std::uintptr_t>(out) % 128) % 128;
  const std::size_t head = std::min(n, bytes_to_boundary / sizeof(float));
  const unsigned blocks = blocks_for(n, 4 * block_threads);
  if (reinterpret_cast<std::uintptr_t>(in + head) % 4 == 0) {
    convert_tuned<true><<<blocks, block_threads>>>(in, out, n, head, bursts_for(n));
  } else {
    convert_tuned<false><<<blocks, block_threads>>>(in, out, n, head, bursts_for(n));
  }
}
