#include <cstdio>
#include <cstring>

#include "cuda_runtime.h"

struct CUevent_st {
  std::int64_t launches_before = -1;  // Until it is recorded.
};

namespace {

std::int64_t launches_awaited = 0;  // All streams are one queue here.

cudaError_t give(auto* to, auto value) {
  *to = value;
  return cudaSuccess;
}

cudaError_t wait_for(std::int64_t launches) {
  return give(&launches_awaited, std::max(launches_awaited, launches));
}

cudaError_t state_of(std::int64_t launches) {
  static int polls = 0;
  if (++polls % 10'000 == 0) wait_for(launches);  // Asking again and again is a way to wait.
  return launches <= launches_awaited ? cudaSuccess : cudaErrorNotReady;
}

}  // namespace

const char* cudaGetErrorName(cudaError_t status) {
  const char* names[] = {"cudaSuccess",
                         "cudaErrorInvalidValue",
                         "cudaErrorMemoryAllocation",
                         "cudaErrorInvalidConfiguration",
                         "cudaErrorInvalidResourceHandle",
                         "cudaErrorNotReady"};
  return status <= cudaErrorNotReady ? names[status] : "an error that only a GPU gives";
}
const char* cudaGetErrorString(cudaError_t) { return "as a GPU would say"; }
cudaError_t cudaGetLastError() { return std::exchange(emulator::last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return emulator::last_error; }

cudaError_t cudaSetDevice(int) {
  static bool said = false;
  if (!std::exchange(said, true)) std::fprintf(stderr, "%s\n", emulator::notice());
  return cudaSuccess;
}
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* index) { return give(index, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, 0); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* facts, int) {
  return give(facts, cudaDeviceProp{});
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  const int known[] = {cudaDeviceProp{}.l2CacheSize, cudaDeviceProp{}.multiProcessorCount, 1024};
  return give(value, which <= cudaDevAttrMaxThreadsPerMultiProcessor ? known[which] : 0);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  if (bytes > 0) std::memcpy(to, from, bytes);
  return cudaSuccess;
}
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpyAsync(to, from, bytes, kind);
  return cudaDeviceSynchronize();
}
cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes, cudaStream_t) {
  if (bytes > 0) std::memset(data, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return wait_for(emulator::launches); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return give(stream, nullptr);
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return wait_for(emulator::launches); }
cudaError_t cudaStreamQuery(cudaStream_t) { return state_of(emulator::launches); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return give(event, new CUevent_st);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  return give(&event->launches_before, emulator::launches);
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return wait_for(event->launches_before); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return state_of(event->launches_before); }
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  const auto [first, last] = std::minmax(start->launches_before, stop->launches_before);
  if (first < 0) return cudaErrorInvalidResourceHandle;
  return state_of(last) == cudaSuccess ? give(ms, NAN) : cudaErrorNotReady;
}
