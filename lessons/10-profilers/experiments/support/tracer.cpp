#include "tracer.hpp"

#include <stdexcept>

#if __has_include(<cupti.h>) && __has_include(<dlfcn.h>)
#include <cupti.h>
#include <cxxabi.h>
#include <dlfcn.h>

#include <mutex>

#ifndef CUPTI_PATH  // CMake defines this as the path where it found the library.
#define CUPTI_PATH "libcupti.so"
#endif

// CUPTI(name) looks up the function `name` in the library that was opened at run time.
#define CUPTI(name) reinterpret_cast<decltype(&(name))>(dlsym(cupti, #name))

namespace {

constexpr CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

// These are global because CUPTI's callbacks have no user pointer. They may run on another thread.
void* cupti = nullptr;
std::uint64_t zero_ns = 0;  // zero_ns and zero_us are the same moment on CUPTI's clock and ours.
double zero_us = 0;
std::mutex finished_mutex;
Trace finished;

void open_library(const std::string& library) {
  const std::string by_version = stopwatch::concat("libcupti.so.", CUDA_VERSION / 1000);
  void* opened = dlopen(library.empty() ? CUPTI_PATH : library.c_str(), RTLD_NOW);
  if (opened == nullptr && library.empty()) opened = dlopen(by_version.c_str(), RTLD_NOW);
  if (opened == nullptr)
    throw std::runtime_error(stopwatch::concat("it is missing (", dlerror(), ")"));
  cupti = opened;
}

void check(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another tool is using it, such as a profiler or a debugger");
  }
  const char* name = "an unknown error";
  CUPTI(cuptiGetResultString)(status, &name);
  throw std::runtime_error(stopwatch::concat("it reports ", name));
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
  finished.push_back({Lane::cupti, name, {on_our_clock(record.start), on_our_clock(record.end)}});
}

// These record versions exist in CUDA 12 and 13. Later versions keep these fields in place.
void read(const CUpti_Activity* record) {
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
  while (CUPTI(cuptiActivityGetNextRecord)(buffer, filled, &record) == CUPTI_SUCCESS) read(record);
  std::free(buffer);
}

}  // namespace

class Tracer::Session {
 public:
  explicit Session(const std::string& library) {
    open_library(library);
    CUpti_SubscriberHandle subscriber = nullptr;
    check(CUPTI(cuptiSubscribe)(&subscriber, nullptr, nullptr));  // Only one client may trace.
    subscription_.reset(subscriber);
    check(CUPTI(cuptiGetTimestamp)(&zero_ns));
    zero_us = stopwatch::now_us();
    check(CUPTI(cuptiActivityRegisterCallbacks)(allocate_buffer, read_buffer));
    for (const CUpti_ActivityKind kind : kinds) check(CUPTI(cuptiActivityEnable)(kind));
  }

  static void collect(Trace& trace) {
    check(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    const std::scoped_lock lock(finished_mutex);
    trace.insert(trace.end(), finished.begin(), finished.end());
    finished.clear();
  }

 private:
  static void stop(CUpti_SubscriberHandle subscriber) {
    for (const CUpti_ActivityKind kind : kinds) CUPTI(cuptiActivityDisable)(kind);
    CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    CUPTI(cuptiUnsubscribe)(subscriber);
    const std::scoped_lock lock(finished_mutex);
    finished.clear();
  }
  std::unique_ptr<CUpti_Subscriber_st, decltype(&stop)> subscription_{nullptr, stop};
};

#else

class Tracer::Session {
 public:
  explicit Session(const std::string&) {
    throw std::runtime_error("it is missing from this build, which needs cupti.h and Linux");
  }
  static void collect(Trace&) {}
};

#endif

Tracer::Tracer(const std::string& library) {
  try {
    session_ = std::make_unique<Session>(library);
  } catch (const std::runtime_error& cause) {
    problem_ = cause.what();
  }
}

Tracer::~Tracer() = default;

void Tracer::collect(Trace& trace) {
  if (session_) Session::collect(trace);
}
