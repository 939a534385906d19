// What all steps share: the type of the numbers, the matrices, and the tolerance.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "timer.cuh"

// nvcc lists the architectures of this build, oldest first. bf16 needs compute capability 8.0.
constexpr int architectures[] = {__CUDA_ARCH_LIST__};
constexpr bool uses_bf16 = architectures[0] >= 800;
using Number = std::conditional_t<uses_bf16, __nv_bfloat16, __half>;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#define NO_TENSOR_CORES  // The lesson still compiles for such a GPU, and then says so.
#endif

// C (m x n) = A (m x k) times the transpose of B (n x k). All three are row-major, so each element
// of C is the dot product of a row of A and a row of B.
struct Matmul {
  const Number* a;
  const Number* b;
  Number* c;
  std::size_t m, n, k;
};

// listing: tolerance
// For inputs that are random from -1 to 1. A sum of k products is then typically sqrt(k) / 3.
inline stopwatch::Tolerance matmul_tolerance(std::size_t k) {
  constexpr double bf16_step = 1.0 / 128;  // The largest relative distance between neighbors.
  const double typical_sum = std::sqrt(static_cast<double>(k)) / 3;
  return {bf16_step, bf16_step * typical_sum};
}
// end of listing

struct Corner {
  std::size_t row, col;
};

// The first row and column of a tile of C. The tiles are numbered row by row (lesson 08).
__device__ inline Corner tile_corner(unsigned number, std::size_t n, unsigned rows, unsigned cols) {
  const auto across = static_cast<unsigned>((n + cols - 1) / cols);
  return {std::size_t{number / across} * rows, std::size_t{number % across} * cols};
}

__device__ inline unsigned lane() { return threadIdx.x % 32; }
__device__ inline unsigned warp() { return threadIdx.x / 32; }

// Whether every row of a matrix starts at a multiple of 16 bytes.
inline bool has_aligned_rows(const Number* matrix, std::size_t cols) {
  return reinterpret_cast<std::uintptr_t>(matrix) % 16 == 0 && cols * sizeof(Number) % 16 == 0;
}

static __global__ void any_kernel() {}

// Returns why the lesson cannot run here, or an empty string.
inline std::string why_no_tensor_cores() {
  cudaDeviceProp gpu{};
  CUDA_CHECK(cudaGetDeviceProperties(&gpu, stopwatch::current_device_index()));
  const std::string name = gpu.name;
  // No CUDA call reports tensor cores. These GPUs lack them, also at compute capability 7.5.
  for (const char* model : {"GTX", "MX", "T400", "T5", "T600", "T1000", "T1200", "T2000"}) {
    const bool is_that_model = name.find(std::string(" ") + model) != std::string::npos;
    if (is_that_model) return "This GPU has no tensor cores.";
  }
  cudaFuncAttributes code{};
  CUDA_CHECK(cudaFuncGetAttributes(&code, any_kernel));
  if (code.ptxVersion >= 75) return "";
  return "This lesson needs the tensor cores of compute capability 7.5 or later, but the GPU or "
         "the architecture of this build (-arch) is older.";
}
