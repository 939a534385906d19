// The part of the CUDA runtime API that the emulator implements. Device memory is on the heap. Work
// runs at once, and timeline.hpp decides when it counts as complete.
#pragma once

#include <cstddef>

constexpr int CUDART_VERSION = 0;

// NOLINTBEGIN(performance-enum-size)
enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInvalidResourceHandle,
  cudaErrorNotReady,
  // The emulator never returns the errors below.
  cudaErrorIllegalAddress,
  cudaErrorMisalignedAddress,
  cudaErrorNoKernelImageForDevice,
  cudaErrorUnsupportedPtxVersion,
  cudaErrorStubLibrary,
  cudaErrorInsufficientDriver,
  cudaErrorDevicesUnavailable,
  cudaErrorNoDevice
};
enum cudaMemcpyKind {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaDeviceAttr {
  cudaDevAttrL2CacheSize,
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrTccDriver,
  cudaDevAttrIntegrated,
  // The attributes below are reported as zero.
  cudaDevAttrMaxBlocksPerMultiprocessor,
  cudaDevAttrMaxRegistersPerMultiprocessor,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrReservedSharedMemoryPerBlock,
  cudaDevAttrMaxPersistingL2CacheSize,
  cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth,
  cudaDevAttrClockRate,
  cudaDevAttrAsyncEngineCount,
  cudaDevAttrKernelExecTimeout,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor
};
enum cudaLimit { cudaLimitPersistingL2CacheSize };  // It is reported as zero.
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
// NOLINTEND(performance-enum-size)
constexpr unsigned cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaHostAllocDefault = 0;
constexpr unsigned cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2;
constexpr unsigned cudaDeviceScheduleSpin = 1, cudaDeviceScheduleBlockingSync = 4;

// The emulated GPU is tiny, so that small inputs reach the code paths for large inputs.
struct cudaDeviceProp {
  const char* name = "the CPU emulator";
  int l2CacheSize = 256 << 10, multiProcessorCount = 1, memoryBusWidth = 0, integrated = 1;
};
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraphExec_st*;

const char* cudaGetErrorName(cudaError_t status);
const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* index);
cudaError_t cudaSetDevice(int index);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* facts, int index);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int index);
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit which);
cudaError_t cudaDeviceGetPCIBusId(char* address, int size, int index);
cudaError_t cudaCtxResetPersistingL2Cache();

struct cudaFuncAttributes {
  int ptxVersion;
};
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel) {
  attributes->ptxVersion = 80;  // Code that asks for this then uses its kernels for newer GPUs.
  return cudaSuccess;
}

// Unlike on a GPU, the new limit applies to all kernels.
namespace emulator {
constexpr std::size_t most_shared_bytes = 99 << 10;
inline std::size_t allowed_shared_bytes = 48 << 10;
}  // namespace emulator
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel, cudaFuncAttribute, std::size_t bytes) {
  if (bytes > emulator::most_shared_bytes) return cudaErrorInvalidValue;
  if (bytes > emulator::allowed_shared_bytes) emulator::allowed_shared_bytes = bytes;
  return cudaSuccess;
}

// Like a T4's, the emulated SM has 1024 threads, 16 blocks and 64 KiB of shared memory. Registers
// and static shared memory do not limit it.
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int threads,
                                                          std::size_t shared_bytes) {
  constexpr std::size_t sm_shared_bytes = 64 << 10;
  *blocks = threads <= 64 ? 16 : 32 / ((threads + 31) / 32);
  if (*blocks * shared_bytes > sm_shared_bytes) {
    *blocks = static_cast<int>(sm_shared_bytes / shared_bytes);
  }
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel,
                                               std::size_t shared_bytes = 0, int most_threads = 0) {
  *threads = most_threads > 0 ? most_threads : 1024;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, 0, *threads, shared_bytes);
}

cudaError_t cudaMalloc(void** data, std::size_t bytes);
template <class T>
cudaError_t cudaMalloc(T** data, std::size_t bytes) {
  return cudaMalloc(reinterpret_cast<void**>(data), bytes);
}
cudaError_t cudaFree(void* data);
cudaError_t cudaMallocHost(void** data, std::size_t bytes, unsigned flags = 0);
template <class T>
cudaError_t cudaMallocHost(T** data, std::size_t bytes, unsigned flags = 0) {
  return cudaMallocHost(reinterpret_cast<void**>(data), bytes, flags);
}
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = nullptr);
cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes, cudaStream_t stream = nullptr);
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(T& to, const void* from, std::size_t bytes,
                                    std::size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  return cudaMemcpyAsync(reinterpret_cast<char*>(&to) + offset, from, bytes, kind, stream);
}
#define cudaMemcpyToSymbol(to, from, bytes) cudaMemcpy(&(to), from, bytes, cudaMemcpyHostToDevice)
#define cudaMemset cudaMemsetAsync
#define cudaHostAlloc cudaMallocHost
#define cudaFreeHost cudaFree

cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags = 0);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags = 0);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
// The time is NaN, unless the program has called timeline::show_times().
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop);
#define cudaStreamCreate cudaStreamCreateWithFlags
#define cudaEventCreate cudaEventCreateWithFlags

// A graph can be captured from one stream, and can contain kernels, copies and memsets.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags = 0);
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, void*,
                                        char*, std::size_t) {
  return cudaGraphInstantiate(executable, graph);
}
#define cudaGraphInstantiateWithFlags cudaGraphInstantiate
inline cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
