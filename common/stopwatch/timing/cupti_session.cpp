#include "stopwatch/timing/cupti_session.hpp"

#ifdef STOPWATCH_HAS_CUPTI
#include <cxxabi.h>

#include <stdexcept>

#ifndef CUPTI_PATH  // CMake defines this as the path where it found the library.
#define CUPTI_PATH "libcupti.so"
#endif

namespace stopwatch {
namespace {

constexpr CUpti_ActivityKind traced_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};

// These are global because CUPTI's buffer callbacks have no user pointer.
SharedLibrary cupti;
CuptiSession::Reader record_reader = nullptr;

void open_library(const std::string& library) {
  SharedLibrary opened(library.empty() ? CUPTI_PATH : library);
  if (!opened.is_loaded() && library.empty()) {
    opened = SharedLibrary("libcupti.so." + std::to_string(CUDA_VERSION / 1000));
  }
  if (!opened.is_loaded()) throw std::runtime_error("it is missing (libcupti.so cannot be loaded)");
  cupti = opened;
}

// CUPTI requests an empty buffer, fills it with records, and then passes it to read_buffer.
void allocate_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
  *max_records = 0;  // As many as fit.
}

void read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t filled) {
  const auto next_record = CUPTI(cuptiActivityGetNextRecord);
  CUpti_Activity* record = nullptr;
  while (next_record(buffer, filled, &record) == CUPTI_SUCCESS) record_reader(*record);
  std::free(buffer);
}

template <class Record>
GpuRecord shared_fields(const char* name, const Record& record, std::uint64_t size) {
  const bool is_kernel = record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  return {name,
          is_kernel,
          record.start,
          record.end,
          record.correlationId,
          record.deviceId,
          record.streamId,
          size};
}

}  // namespace

const SharedLibrary& cupti_library() { return cupti; }

void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another tool is using it, such as a profiler or a debugger");
  }
  const char* name = "an unknown error";
  CUPTI(cuptiGetResultString)(status, &name);
  throw std::runtime_error(std::string("it reports ") + name);
}

// These record versions exist in CUDA 12 and 13. Later versions keep these fields in place.
std::optional<GpuRecord> read_gpu_record(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& k = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    const std::int64_t blocks = std::int64_t{k.gridX} * k.gridY * k.gridZ;
    const int threads = k.blockX * k.blockY * k.blockZ;
    GpuRecord read = shared_fields(k.name, k, blocks * threads);
    read.launch = {static_cast<std::uint64_t>(blocks), threads,
                   k.staticSharedMemory + k.dynamicSharedMemory, k.registersPerThread,
                   static_cast<int>(k.localMemoryPerThread)};
    return read;
  }
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
    const bool h2d = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ||
                     copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;  // A is a CUDA array.
    const bool d2h = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
                     copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    GpuRecord read = shared_fields(h2d ? "H2D copy" : d2h ? "D2H copy" : "copy", copy, copy.bytes);
    read.is_pageable = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                       copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    return read;
  }
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {  // From one GPU, or one context, to another.
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record);
    return shared_fields("copy", copy, copy.bytes);
  }
  if (record.kind != CUPTI_ACTIVITY_KIND_MEMSET) return std::nullopt;
  const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
  return shared_fields("memset", fill, fill.bytes);
}

std::string plain_name(const char* mangled) {
  // A kernel named `f` with extern "C" would otherwise be read as the type `float`.
  if (!std::string_view(mangled).starts_with("_Z")) return mangled;
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  std::string name = full ? full.get() : mangled;
  int depth = 0;  // The parameters may contain parentheses too.
  for (std::size_t i = name.size(); i-- > 0 && name.back() == ')';) {
    depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

CuptiSession::CuptiSession(const std::string& library, Reader reader, CUpti_CallbackFunc callback,
                           CUpti_TimestampCallbackFunc clock) {
  open_library(library);
  std::uint32_t version = 0;
  check_cupti(CUPTI(cuptiGetVersion)(&version));
  if (version == 130000) {  // Its cuptiActivityDisable can deadlock, and its flush can crash.
    throw std::runtime_error(
        "its first release for CUDA 13.0 can hang (install 13.0 Update 1 or later. If PyTorch "
        "brought it, upgrade PyTorch or its wheel nvidia-cuda-cupti)");
  }
  CUpti_SubscriberHandle subscriber = nullptr;
  check_cupti(CUPTI(cuptiSubscribe)(&subscriber, callback, nullptr));  // Only one client may trace.
  subscription_.reset(subscriber);
  record_reader = reader;
  if (clock != nullptr) check_cupti(CUPTI(cuptiActivityRegisterTimestampCallback)(clock));
  check_cupti(CUPTI(cuptiActivityRegisterCallbacks)(allocate_buffer, read_buffer));
  for (const CUpti_ActivityKind kind : traced_kinds) check_cupti(CUPTI(cuptiActivityEnable)(kind));
}

void CuptiSession::stop(CUpti_SubscriberHandle subscriber) {
  for (const CUpti_ActivityKind kind : traced_kinds) CUPTI(cuptiActivityDisable)(kind);
  CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  CUPTI(cuptiUnsubscribe)(subscriber);
}

}  // namespace stopwatch

#endif
