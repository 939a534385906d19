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

// Describes a matrix to the TMA, which copies boxes of it. It swizzles rows of 64 numbers as
// step 3 does, reads zeros outside the matrix, and writes nothing there.
inline TensorMap tensor_map(const Number* matrix, std::size_t rows, std::size_t cols,
                            unsigned box_rows, unsigned box_cols = depth) {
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
  const cuuint32_t box[] = {box_cols, box_rows}, element_steps[] = {1, 1};
  alignas(128) CUtensorMap map;  // With MSVC, the type alone is not aligned.
  const CUresult status =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<Number*>(matrix), sides,
             &row_bytes, box, element_steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
             box_cols == depth ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) throw std::runtime_error("cuTensorMapEncodeTiled refused a matrix");
  TensorMap bytes;
  std::memcpy(&bytes, &map, sizeof bytes);
  return bytes;
}

// The tiles whose blocks load their slices together. Before step 9, each block is on its own.
struct Sharing {
  Sharing(unsigned down = 1, unsigned across = 1) : down(down), across(across) {
    for (unsigned y = 0; y < down; ++y) first_column |= 1U << y;
    for (unsigned x = 0; x < across; ++x) first_row |= 1U << (x * down);
  }
  [[nodiscard]] __host__ __device__ unsigned blocks() const { return down * across; }

  unsigned down, across;
  unsigned first_column = 0, first_row = 0;  // One bit per block. They are numbered down first.
};

// The parameter of each Hopper kernel.
struct TmaMatmul {
  TensorMap a, b, c;
  Matmul plain;
  unsigned slices, a_box_rows, b_box_rows;
  Sharing sharing;
  bool is_transposed;
};

// For tiles of `rows` x `cols`. B times the transpose of A is the transpose of C. So the steps from
// 8 on can also compute that, and transpose their results. Their tiles then lie the other way in C.
inline TmaMatmul with_boxes(const Matmul& job, unsigned rows, unsigned cols, Sharing sharing = {},
                            bool is_transposed = false) {
  const std::string reason = why_no_hopper_steps(job);
  if (!reason.empty()) throw std::runtime_error("this step cannot run: " + reason);
  const Matmul seen = is_transposed ? Matmul{job.b, job.a, job.c, job.n, job.m, job.k} : job;
  const unsigned a_rows = rows / sharing.across, b_rows = cols / sharing.down;
  constexpr unsigned warp_rows = 16;
  return {tensor_map(seen.a, seen.m, job.k, a_rows),
          tensor_map(seen.b, seen.n, job.k, b_rows),
          is_transposed ? tensor_map(job.c, job.m, job.n, depth, warp_rows)
                        : tensor_map(job.c, job.m, job.n, warp_rows),
          seen,
          stopwatch::blocks_for(job.k, depth),
          a_rows,
          b_rows,
          sharing,
          is_transposed};
}

inline std::size_t tile_count(const Matmul& job, unsigned rows, unsigned cols) {
  return std::size_t{stopwatch::blocks_for(job.m, rows)} * stopwatch::blocks_for(job.n, cols);
}

// The block's dynamic shared memory, as one object. A swizzle repeats every 1024 bytes.
template <class T>
__device__ T& shared_memory_as() {
  extern __shared__ __align__(1024) Chunk all_shared_memory[];
  return *static_cast<T*>(__cvta_shared_to_generic(uniform(shared_address(all_shared_memory))));
}

// A kernel and its resources. The blocks of a cluster run at the same time, on neighboring SMs.
class HopperKernel {
 public:
  HopperKernel() = default;
  HopperKernel(void (*kernel)(TmaMatmul), unsigned threads, int shared_bytes, dim3 cluster = 1)
      : kernel_(kernel), threads_(threads), shared_bytes_(shared_bytes), cluster_(cluster) {
    CUDA_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    cudaLaunchAttribute attribute = cluster_attribute();
    const cudaLaunchConfig_t config{cluster, threads, shared_bytes_, nullptr, &attribute, 1};
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&wave_, kernel, &config));
  }

  [[nodiscard]] unsigned wave() const { return wave_; }  // The clusters that can run at once.

  // The grid is one row of clusters.
  void launch(std::size_t clusters, const TmaMatmul& job) const {
    launch_grid(stopwatch::checked_block_count(clusters * cluster_.x), job);
  }

  // blockIdx.z is the cluster, and x and y are the place within it.
  void launch_at_most_a_wave(std::size_t clusters, const TmaMatmul& job) const {
    launch_grid(dim3(cluster_.x, cluster_.y, std::min<std::size_t>(clusters, wave_)), job);
  }

 private:
  [[nodiscard]] cudaLaunchAttribute cluster_attribute() const {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {cluster_.x, cluster_.y, 1};
    return attribute;
  }

  void launch_grid(dim3 grid, const TmaMatmul& job) const {
    cudaLaunchAttribute attribute = cluster_attribute();
    const unsigned attributes = cluster_.x * cluster_.y > 1 ? 1 : 0;
    const cudaLaunchConfig_t config{grid, threads_, shared_bytes_, nullptr, &attribute, attributes};
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel_, job));
  }

  void (*kernel_)(TmaMatmul) = nullptr;
  unsigned threads_ = 0;
  std::size_t shared_bytes_ = 0;
  dim3 cluster_;
  int wave_ = 0;
};
