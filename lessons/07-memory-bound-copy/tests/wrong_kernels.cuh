// Each of these kernels has one deliberate bug. check.cu tests that the check finds every one.
#pragma once

#include "../kernels/1_naive.cuh"

namespace wrong {

__device__ inline std::size_t my_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__global__ void skips_last_element(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = my_index();
  if (i == 0 || i < n - 1) out[i] = in[i];
}

__global__ void writes_past_the_end(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = my_index();
  if (i <= n) out[i] = i < n ? in[i] : 0;
}

// Correct for 0 to 127, so a test without negative inputs would miss this bug.
__global__ void loses_the_sign(const std::int8_t* in, float* out, std::size_t n) {
  const std::size_t i = my_index();
  if (i < n) out[i] = static_cast<std::uint8_t>(in[i]);
}

// Its float4 stores start at element 1, which is not aligned to 16 bytes.
__global__ void is_misaligned(const std::int8_t* in, float* out, std::size_t n) {
  if (my_index() == 0) out[0] = in[0];
  const std::size_t i = 1 + 4 * my_index();
  if (i + 4 <= n) {
    *reinterpret_cast<float4*>(out + i) = make_float4(in[i], in[i + 1], in[i + 2], in[i + 3]);
  } else {
    for (std::size_t k = i; k < n; ++k) out[k] = in[k];
  }
}

template <void (*Kernel)(const std::int8_t*, float*, std::size_t)>
void launch(const std::int8_t* in, float* out, std::size_t n) {
  Kernel<<<blocks_for(n, block_threads), block_threads>>>(in, out, n);
}

}  // namespace wrong
