// The host's part of the Hopper steps: whether they can run, the tensor maps, and the launch.
#pragma once

#include <cuda.h>

#include <cstring>

#include "4_pipeline.cuh"
#include "hopper_ptx.cuh"

// A tensor map must stay among the kernel's parameters. Old GPUs lack the word that says so.
#ifdef NO_TENSOR_CORES
#define GRID_CONSTANT const
#else
#define GRID_CONSTANT const __grid_constant__
#endif

// The driver loads the code that fits the GPU, and this variable with it.
static __device__ bool runs_hopper_code = is_hopper_code;

// Returns why steps 5 and later cannot do this job, or an empty string.
inline std::string why_no_hopper_steps(const Matmul& job) {
  static const bool is_loaded = [] {
    bool value = false;
    CUDA_CHECK(cudaMemcpyFromSymbol(&value, runs_hopper_code, sizeof value));
    return value;
  }();
  if (!is_loaded) {
    const bool is_hopper = stopwatch::device_attribute(cudaDevAttrComputeCapabilityMajor) == 9;
    return is_hopper ? "needs a bf16 build with -gencode=arch=compute_90a,code=sm_90a"
                     : "needs a Hopper GPU, such as the H100";
  }
  if (!has_aligned_inputs(job) || !has_aligned_rows(job.c, job.n)) {
    return "the TMA needs rows that are multiples of 16 bytes";
  }
  constexpr std::size_t longest_side = INT32_MAX - 512;  // A tile can end beyond the matrix.
  return std::max({job.m, job.n, job.k}) > longest_side ? "the TMA needs sides below 2^31" : "";
}

constexpr unsigned depth = Slice<Swizzled>::depth;

// Describes a matrix to the TMA, which copies boxes of `box_rows` x 64 numbers. It swizzles them as
// step 3 does, reads zeros outside the matrix, and writes nothing there.
inline TensorMap tensor_map(const Number* matrix, std::size_t rows, std::size_t cols,
                            unsigned box_rows) {
  static const auto encode = [] {  // Finds this function of the driver, so nothing must be linked.
    void* function = nullptr;
#if CUDART_VERSION >= 13000
    CUDA_CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, 0));
#else
    CUDA_CHECK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, 0));
#endif
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const cuuint64_t sides[] = {cols, rows}, row_bytes = cols * sizeof(Number);
  const cuuint32_t box[] = {depth, box_rows}, element_steps[] = {1, 1};
  alignas(128) CUtensorMap map;  // With MSVC, the type alone is not aligned.
  const CUresult status = encode(
      &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<Number*>(matrix), sides, &row_bytes,
      box, element_steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) throw std::runtime_error("cuTensorMapEncodeTiled refused a matrix");
  TensorMap bytes;
  std::memcpy(&bytes, &map, sizeof bytes);
  return bytes;
}

// The parameter of each Hopper kernel.
struct TmaMatmul {
  TensorMap a, b, c;
  Matmul plain;
  unsigned slices;
};

inline TmaMatmul with_boxes(const Matmul& job, unsigned a_rows, unsigned b_rows) {
  const std::string reason = why_no_hopper_steps(job);
  if (!reason.empty()) throw std::runtime_error("this step cannot run: " + reason);
  constexpr unsigned c_rows = 16;  // What one warp has.
  return {tensor_map(job.a, job.m, job.k, a_rows), tensor_map(job.b, job.n, job.k, b_rows),
          tensor_map(job.c, job.m, job.n, c_rows), job, stopwatch::blocks_for(job.k, depth)};
}

// The block's dynamic shared memory, as one object. A swizzle repeats every 1024 bytes.
template <class T>
__device__ T& shared_memory_as() {
  extern __shared__ __align__(1024) Chunk all_shared_memory[];
  return *reinterpret_cast<T*>(all_shared_memory);
}

// A kernel and its resources. The blocks of a cluster run at the same time, on neighboring SMs.
class HopperKernel {
 public:
  HopperKernel(void (*kernel)(TmaMatmul), unsigned threads, int shared_bytes,
               unsigned cluster_blocks = 1)
      : kernel_(kernel), threads_(threads), shared_bytes_(shared_bytes) {
    CUDA_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {cluster_blocks, 1, 1};
  }

  void launch(std::size_t clusters, const TmaMatmul& job) {
    cudaLaunchConfig_t config = config_for(clusters);
    if (cluster_.val.clusterDim.x == 1) config.numAttrs = 0;
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel_, job));
  }

  unsigned clusters_at_once() {
    const cudaLaunchConfig_t config = config_for(1);
    int count = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&count, kernel_, &config));
    return count;
  }

 private:
  cudaLaunchConfig_t config_for(std::size_t clusters) {
    const unsigned blocks = stopwatch::checked_block_count(clusters * cluster_.val.clusterDim.x);
    return {blocks, threads_, shared_bytes_, nullptr, &cluster_, 1};
  }

  void (*kernel_)(TmaMatmul);
  unsigned threads_;
  std::size_t shared_bytes_;
  cudaLaunchAttribute cluster_{};
};
