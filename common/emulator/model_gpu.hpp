// The GPU that an exercise sees. The emulator's own GPU has one SM, so any grid would fill it. To
// judge a grid, a grader shows the exercise the SMs of a T4 instead.
#pragma once

#include "api.hpp"

namespace emulator::model_gpu {

constexpr std::size_t sms = 40, warps_per_sm = 32, blocks_per_sm = 16, shared_per_sm = 64 << 10;

inline int visible_sms = 1;
inline std::size_t copied_bytes = 0;  // By all cudaMemcpy calls, in any direction.

// The exercise sees all SMs while this exists.
struct Visible {
  Visible() { visible_sms = sms; }
  ~Visible() { visible_sms = 1; }
};

inline cudaError_t attribute(int* value, cudaDeviceAttr which, int index) {
  const cudaError_t status = cudaDeviceGetAttribute(value, which, index);
  if (which == cudaDevAttrMultiProcessorCount) *value = visible_sms;
  return status;
}

inline cudaError_t properties(cudaDeviceProp* facts, int index) {
  const cudaError_t status = cudaGetDeviceProperties(facts, index);
  facts->multiProcessorCount = visible_sms;
  return status;
}

cudaError_t best_block_size(int* blocks, int* threads, auto... others) {
  const cudaError_t status = cudaOccupancyMaxPotentialBlockSize(blocks, threads, others...);
  *blocks *= visible_sms;
  return status;
}

inline cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  copied_bytes += bytes;
  return cudaMemcpy(to, from, bytes, kind);
}

inline cudaError_t copy_async(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                              cudaStream_t stream = nullptr) {
  copied_bytes += bytes;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

}  // namespace emulator::model_gpu

#define cudaDeviceGetAttribute emulator::model_gpu::attribute
#define cudaGetDeviceProperties emulator::model_gpu::properties
#define cudaOccupancyMaxPotentialBlockSize emulator::model_gpu::best_block_size
#define cudaMemcpy emulator::model_gpu::copy
#define cudaMemcpyAsync emulator::model_gpu::copy_async
