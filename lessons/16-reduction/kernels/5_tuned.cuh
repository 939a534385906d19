// Step 5: one launch that gives the same bits in every run. It needs no memset before it.
#pragma once

#include "4_vectorized.cuh"

// Each block stores its sum. The block that finishes last adds those sums, in a fixed order.
// `finished` must be zero before the launch, and it is zero again after it.
__global__ void __launch_bounds__(loop_threads, 4)
    sum_tuned(const float* __restrict__ in, std::size_t n, float* sum, float* block_sums,
              unsigned* finished) {
  float value = block_sum<loop_threads>(thread_sum(in, n));
  if (gridDim.x > 1) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
      block_sums[blockIdx.x] = value;
      __threadfence();  // A block that sees the new count must also see this sum.
      is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;  // It wraps to zero.
    }
    __syncthreads();
    if (!is_last) return;
    __threadfence();  // The sums must be read after the count.
    value = 0;
    for (unsigned k = threadIdx.x; k < gridDim.x; k += loop_threads) {
      value += __ldcg(block_sums + k);  // Reads from the L2 cache, which all SMs share.
    }
    value = block_sum<loop_threads>(value);
  }
  if (threadIdx.x == 0) *sum = value;
}

// Owns the kernel's temporary memory. Sums that run at the same time need one object each.
class TunedSum {
 public:
  void operator()(const float* in, std::size_t n, float* sum, cudaStream_t stream = nullptr) const {
    // For a long array, two waves are faster, because an SM that finishes early gets more blocks.
    const unsigned most_blocks = n < 1 << 27 ? wave_ : 2 * wave_;
    sum_tuned<<<blocks_for_loop(n, most_blocks), loop_threads, 0, stream>>>(
        in, n, sum, block_sums_.data(), finished_.data());
  }

 private:
  unsigned wave_ = wave_of(sum_tuned);
  stopwatch::DeviceBuffer<float> block_sums_{std::size_t{2} * wave_};
  stopwatch::DeviceBuffer<unsigned> finished_{std::vector{0U}};
};
