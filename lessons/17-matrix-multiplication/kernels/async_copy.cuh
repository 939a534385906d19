// Asynchronous copies from global to shared memory. They need compute capability 8.0. Without it,
// these functions copy at once, which is correct but slow.
#pragma once

#include "timer.cuh"

// Starts a copy of 1 or 4 floats. If `is_inside` is false, it reads nothing and writes zeros.
template <unsigned Floats>
__device__ void copy_async(float* to, const float* from, bool is_inside) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if (Floats == 4) {  // "cg" bypasses the L1 cache. It exists only for 16 bytes.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(is_inside ? 16 : 0));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                 "r"(is_inside ? 4 : 0));
  }
#else
  for (unsigned i = 0; i < Floats; ++i) to[i] = is_inside ? from[i] : 0;
#endif
}

// Makes nvcc calculate this address once. Copies from `address` plus a constant then need no
// instructions for their own addresses.
__device__ inline void keep_in_register([[maybe_unused]] const float*& address) {
#if __CUDA_ARCH__ >= 800
  asm("" : "+l"(address));
#endif
}

// Makes one group of the copies that this thread has started since its last call.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits for all groups of this thread, except for the newest one.
__device__ inline void wait_for_older_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group 1;" ::: "memory");
#endif
}
