#include "stopwatch/timing/cupti_tracer.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "stopwatch/core/host.hpp"
#include "stopwatch/core/shared_library.hpp"
#include "stopwatch/core/text.hpp"

#if __has_include(<cupti.h>) && __has_include(<cxxabi.h>) && !defined(STOPWATCH_EMULATOR)
#include <cupti.h>
#include <cxxabi.h>

#include <mutex>

#ifndef CUPTI_PATH  // CMake defines this as the path where it found the library.
#define CUPTI_PATH "libcupti.so"
#endif

// CUPTI(name) looks up the function `name` in the library that was opened at run time.
#define CUPTI(name) cupti.find<decltype(name)>(#name)

namespace stopwatch {
namespace {

constexpr CUpti_ActivityKind traced_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

// These are global because CUPTI's callbacks have no user pointer. They may run on another thread.
detail::SharedLibrary cupti;
std::uint64_t zero_ns = 0;  // zero_ns and zero_us are the same moment on CUPTI's clock and ours.
double zero_us = 0;
std::mutex finished_mutex;
std::vector<GpuActivity> finished;

void open_library(const std::string& library) {
  detail::SharedLibrary opened(library.empty() ? CUPTI_PATH : library);
  if (!opened.is_loaded() && library.empty()) {
    opened = detail::SharedLibrary(concat("libcupti.so.", CUDA_VERSION / 1000));
  }
  if (!opened.is_loaded()) throw std::runtime_error("it is missing (libcupti.so cannot be loaded)");
  cupti = opened;
}

void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another tool is using it, such as a profiler or a debugger");
  }
  const char* name = "an unknown error";
  CUPTI(cuptiGetResultString)(status, &name);
  throw std::runtime_error(concat("it reports ", name));
}

// Converts a mangled name such as "_Z11apply_tablePKhmS0_Ph" to "apply_table".
std::string plain_name(const char* mangled) {
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  const std::string name = full ? full.get() : mangled;
  return name.substr(0, name.rfind('('));
}

template <class Record>
void keep(const std::string& name, const Record& record) {
  if (record.end == 0) return;  // CUPTI could not time it.
  const auto on_our_clock = [](std::uint64_t ns) {
    return zero_us + static_cast<double>(static_cast<std::int64_t>(ns - zero_ns)) / 1e3;
  };
  const std::scoped_lock lock(finished_mutex);
  finished.push_back(
      {name, on_our_clock(record.start), on_our_clock(record.end), record.correlationId});
}

// These record versions exist in CUDA 12 and 13. Later versions keep these fields in place.
void read_record(const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    keep(plain_name(kernel.name), kernel);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    const bool h2d = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    const bool d2h = copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    keep(h2d ? "H2D copy" : d2h ? "D2H copy" : "copy", copy);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    keep("memset", *reinterpret_cast<const CUpti_ActivityMemset4*>(record));
  }
}

// CUPTI requests an empty buffer, fills it with records, and then passes it to read_buffer.
void allocate_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
  *max_records = 0;  // As many as fit.
}

void read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t filled) {
  CUpti_Activity* record = nullptr;
  while (CUPTI(cuptiActivityGetNextRecord)(buffer, filled, &record) == CUPTI_SUCCESS)
    read_record(record);
  std::free(buffer);
}

}  // namespace

class CuptiTracer::Session {
 public:
  explicit Session(const std::string& library) {
    open_library(library);
    CUpti_SubscriberHandle subscriber = nullptr;
    check_cupti(
        CUPTI(cuptiSubscribe)(&subscriber, nullptr, nullptr));  // Only one client may trace.
    subscription_.reset(subscriber);
    check_cupti(CUPTI(cuptiGetTimestamp)(&zero_ns));
    zero_us = now_us();
    check_cupti(CUPTI(cuptiActivityRegisterCallbacks)(allocate_buffer, read_buffer));
    for (const CUpti_ActivityKind kind : traced_kinds)
      check_cupti(CUPTI(cuptiActivityEnable)(kind));
  }

  static std::vector<GpuActivity> take() {
    check_cupti(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    const std::scoped_lock lock(finished_mutex);
    return std::exchange(finished, {});
  }

 private:
  static void stop(CUpti_SubscriberHandle subscriber) {
    for (const CUpti_ActivityKind kind : traced_kinds) CUPTI(cuptiActivityDisable)(kind);
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    CUPTI(cuptiUnsubscribe)(subscriber);
    const std::scoped_lock lock(finished_mutex);
    finished.clear();
  }
  std::unique_ptr<CUpti_Subscriber_st, decltype(&stop)> subscription_{nullptr, stop};
};

}  // namespace stopwatch

#else

namespace stopwatch {

class CuptiTracer::Session {
 public:
  explicit Session(const std::string&) {
    throw std::runtime_error("it is missing from this build, which needs cupti.h and Linux");
  }
  static std::vector<GpuActivity> take() { return {}; }
};

}  // namespace stopwatch

#endif

namespace stopwatch {

CuptiTracer::CuptiTracer(const std::string& library) {
  try {
    session_ = std::make_unique<Session>(library);
  } catch (const std::runtime_error& cause) {
    problem_ = cause.what();
  }
}

CuptiTracer::~CuptiTracer() = default;

std::vector<GpuActivity> CuptiTracer::take() {
  if (!session_) return {};
  std::vector<GpuActivity> traced = Session::take();
  std::ranges::sort(traced, {},
                    [](const GpuActivity& one) { return std::pair(one.call, one.start_us); });
  return traced;
}

}  // namespace stopwatch
