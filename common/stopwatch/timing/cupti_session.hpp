// Loads CUPTI, NVIDIA's profiling library, and reads its records of kernels and copies.
// Use CuptiTracer, unless you also need CUPTI's callbacks or its other records.
#pragma once

#include <cuda_runtime.h>

// CUPTI works only with the toolkit's own runtime, which defines the macro CUDART_VERSION.
#if __has_include(<cupti.h>) && __has_include(<cxxabi.h>) && defined(CUDART_VERSION)
#define STOPWATCH_HAS_CUPTI 1
#include <cupti.h>

#include <memory>
#include <optional>
#include <string>

#include "stopwatch/core/shared_library.hpp"
#include "stopwatch/timing/cupti_tracer.hpp"

// CUPTI(name) looks up the function `name` in the library that was opened at run time.
#define CUPTI(name) ::stopwatch::cupti_library().find<decltype(name)>(#name)

namespace stopwatch {

const SharedLibrary& cupti_library();
void check_cupti(CUptiResult status);

// A kernel, a copy or a memset. The times are on CUPTI's clock, and zero if it did not finish.
struct GpuRecord {
  const char* name;  // A kernel's mangled name, or "H2D copy", "D2H copy", "copy" or "memset".
  bool is_kernel;
  std::uint64_t start_ns, end_ns;
  std::uint32_t call, device, stream;
  std::uint64_t size;  // The threads of a kernel, or else the bytes.
  bool is_pageable = false;
  KernelLaunch launch{};
};

// Returns nothing for the other kinds of record.
std::optional<GpuRecord> read_gpu_record(const CUpti_Activity& record);

// Converts a mangled name such as "_Z11apply_tablePKhmS0_Ph" to "apply_table".
std::string plain_name(const char* mangled);

// Passes each record to `reader` until it is destroyed. CUPTI may call `reader` on another thread.
// The constructor throws the reason if tracing is not possible.
class CuptiSession {
 public:
  using Reader = void (*)(const CUpti_Activity&);

  // If `library` is empty, it loads the CUDA Toolkit's CUPTI. `clock` replaces CUPTI's own clock.
  CuptiSession(const std::string& library, Reader reader, CUpti_CallbackFunc callback = nullptr,
               CUpti_TimestampCallbackFunc clock = nullptr);
  [[nodiscard]] CUpti_SubscriberHandle subscriber() const { return subscription_.get(); }

 private:
  static void stop(CUpti_SubscriberHandle subscriber);
  std::unique_ptr<CUpti_Subscriber_st, decltype(&stop)> subscription_{nullptr, stop};
};

}  // namespace stopwatch

#endif
