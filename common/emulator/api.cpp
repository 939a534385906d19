#include <cstdio>
#include <cstring>

#include "access_counter.hpp"
#include "cuda_runtime.h"
#include "timeline.hpp"

struct CUevent_st {
  bool has_timing = true;
  std::int64_t time_ns = -1;  // Negative until the event is recorded.
};

namespace {

namespace timeline = emulator::timeline;

cudaError_t give(auto* to, auto value) {
  *to = value;
  return cudaSuccess;
}

bool sleeps_while_waiting = false;

cudaError_t synchronize(std::int64_t end_ns) {
  emulator::reject_during_capture("A call that synchronizes");
  ++emulator::transfer_counts.synchronizations;
  timeline::send_batch();
  timeline::compute(timeline::call_ns);
  if (sleeps_while_waiting) timeline::sleep(end_ns - timeline::wall_ns());
  timeline::wait_until(end_ns);
  return cudaSuccess;
}

// A query takes simulated time, so a loop that polls ends.
cudaError_t query(std::int64_t end_ns) {
  timeline::send_batch();
  timeline::compute(timeline::call_ns);
  return end_ns <= timeline::wall_ns() ? cudaSuccess : cudaErrorNotReady;
}

// Returns the time when the work ends.
std::int64_t enqueue(cudaStream_t stream, std::int64_t length_ns, std::int64_t not_before_ns = 0) {
  if (stream != nullptr && stream->graph != nullptr) emulator::cannot_run("an event in a graph");
  timeline::compute(timeline::call_ns);
  const std::int64_t end_ns = std::max(timeline::next_start_ns(stream), not_before_ns) + length_ns;
  timeline::occupy_until(stream, end_ns);
  return end_ns;
}

std::int64_t copy_ns(std::size_t bytes, std::int64_t bytes_per_ns = timeline::device_bytes_per_ns) {
  return timeline::operation_ns + static_cast<std::int64_t>(bytes) / bytes_per_ns;
}

// A device-to-device copy never blocks the host. A transfer blocks it, unless the call is
// asynchronous and the host memory is pinned.
cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t stream, bool is_async) {
  if (bytes == 0) return cudaSuccess;
  std::memcpy(to, from, bytes);
  const bool is_transfer = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToHost ||
                           emulator::is_global(to) != emulator::is_global(from);
  if (!is_transfer) {
    enqueue(stream, copy_ns(bytes));
    return cudaSuccess;
  }
  ++emulator::transfer_counts.transfers;
  emulator::transfer_counts.bytes += bytes;
  const bool is_pinned = emulator::is_pinned(to) || emulator::is_pinned(from);
  const std::int64_t speed =
      is_pinned ? timeline::copy_bytes_per_ns : timeline::pageable_bytes_per_ns;
  const std::int64_t end_ns = enqueue(stream, copy_ns(bytes, speed));
  return is_async && is_pinned ? cudaSuccess : synchronize(end_ns);
}

}  // namespace

const char* cudaGetErrorName(cudaError_t status) {
  const char* names[] = {"cudaSuccess",
                         "cudaErrorInvalidValue",
                         "cudaErrorMemoryAllocation",
                         "cudaErrorInvalidConfiguration",
                         "cudaErrorInvalidResourceHandle",
                         "cudaErrorNotReady"};
  return status <= cudaErrorNotReady ? names[status] : "an error that only a GPU reports";
}
const char* cudaGetErrorString(cudaError_t) { return "reported by the CPU emulator"; }
cudaError_t cudaGetLastError() { return std::exchange(emulator::last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return emulator::last_error; }

cudaError_t cudaSetDevice(int) {
  static bool said = false;
  if (!std::exchange(said, true)) std::fprintf(stderr, "%s\n", emulator::notice());
  return cudaSuccess;
}
cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return give(&sleeps_while_waiting, (flags & cudaDeviceScheduleBlockingSync) != 0);
}
cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* index) { return give(index, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, 0); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* facts, int) {
  return give(facts, cudaDeviceProp{});
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  const cudaDeviceProp gpu;
  const int known[] = {gpu.l2CacheSize, gpu.multiProcessorCount, 1024, 1, gpu.integrated};
  return give(value, which <= cudaDevAttrIntegrated ? known[which] : 0);
}
cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit) { return give(value, 0); }
cudaError_t cudaDeviceGetPCIBusId(char* address, int, int) { return give(address, '\0'); }
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  emulator::submit(stream, [=](cudaStream_t on) { copy(to, from, bytes, kind, on, true); });
  return cudaSuccess;
}
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy(to, from, bytes, kind, nullptr, false);
}
cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes, cudaStream_t stream) {
  emulator::submit(stream, [=](cudaStream_t on) {
    if (bytes > 0) std::memset(data, byte, bytes);
    enqueue(on, copy_ns(bytes));
  });
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return synchronize(timeline::device_end_ns()); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return give(stream, new CUstream_st{.is_blocking = (flags & cudaStreamNonBlocking) == 0});
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return synchronize(timeline::stream_end_ns(stream));
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(timeline::stream_end_ns(stream)); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  enqueue(stream, 0, event->time_ns);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return give(event, new CUevent_st{.has_timing = (flags & cudaEventDisableTiming) == 0});
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return give(&event->time_ns, enqueue(stream, 0));
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(event->time_ns); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return query(event->time_ns); }
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
  const auto [first, last] = std::minmax(start->time_ns, stop->time_ns);
  if (first < 0 || !start->has_timing || !stop->has_timing) return cudaErrorInvalidResourceHandle;
  if (query(last) != cudaSuccess) return cudaErrorNotReady;
  const auto ns = static_cast<double>(stop->time_ns - start->time_ns);
  return give(ms, timeline::shows_times() ? static_cast<float>(ns / 1e6) : NAN);
}
