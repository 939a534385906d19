#include "stopwatch/timing/cupti_tracer.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "stopwatch/core/host.hpp"
#include "stopwatch/timing/cupti_session.hpp"

#ifdef STOPWATCH_HAS_CUPTI
#include <map>
#include <mutex>

#include "stopwatch/core/driver.hpp"

namespace stopwatch {
namespace {

// These are global because CUPTI's callbacks have no user pointer. They may run on another thread.
std::uint64_t zero_ns = 0;  // zero_ns and zero_us are the same moment on CUPTI's clock and ours.
double zero_us = 0;
std::mutex finished_mutex;
std::vector<GpuActivity> finished;
std::map<std::string, CUfunction> launched;  // By the kernel's name.

void keep(const CUpti_Activity& record) {
  const std::optional<GpuRecord> work = read_gpu_record(record);
  if (!work || work->end_ns == 0) return;
  const auto on_our_clock = [](std::uint64_t ns) {
    return zero_us + static_cast<double>(static_cast<std::int64_t>(ns - zero_ns)) / 1e3;
  };
  const std::scoped_lock lock(finished_mutex);
  finished.push_back({plain_name(work->name), on_our_clock(work->start_ns),
                      on_our_clock(work->end_ns), work->launch, work->is_pageable});
}

constexpr CUpti_CallbackId launch_calls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz};

// The _ptsz calls have the same parameters. A callback must not call CUDA, so take() does that.
void CUPTIAPI on_launch(void*, CUpti_CallbackDomain, CUpti_CallbackId id, const void* data) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite != CUPTI_API_ENTER || call.symbolName == nullptr) return;
  const std::scoped_lock lock(finished_mutex);
  launched[plain_name(call.symbolName)] =
      id == launch_calls[0] || id == launch_calls[1]
          ? static_cast<const cuLaunchKernel_params*>(call.functionParams)->f
          : static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f;
}

}  // namespace

class CuptiTracer::Session {
 public:
  explicit Session(const std::string& library) : cupti_(library, keep, on_launch) {
    const std::scoped_lock lock(finished_mutex);
    finished.clear();  // Removes what an earlier tracer did not take.
    launched.clear();
    check_cupti(CUPTI(cuptiGetTimestamp)(&zero_ns));
    zero_us = now_us();
  }

  void record_local_memory() const {
    for (const CUpti_CallbackId id : launch_calls) {
      check_cupti(
          CUPTI(cuptiEnableCallback)(1, cupti_.subscriber(), CUPTI_CB_DOMAIN_DRIVER_API, id));
    }
  }

  static std::vector<GpuActivity> take() {
    check_cupti(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    std::unique_lock lock(finished_mutex);
    std::vector<GpuActivity> traced = std::exchange(finished, {});
    const std::map<std::string, CUfunction> kernels = launched;
    lock.unlock();
    for (const auto& [name, kernel] : kernels) {
      const int bytes = detail::local_memory_bytes(kernel);
      for (GpuActivity& one : traced) {
        if (one.name == name) one.launch.local_bytes = std::max(one.launch.local_bytes, bytes);
      }
    }
    return traced;
  }

 private:
  CuptiSession cupti_;
};

}  // namespace stopwatch

#else

namespace stopwatch {

class CuptiTracer::Session {
 public:
  explicit Session(const std::string&) {
    throw std::runtime_error("it is missing from this build, which needs cupti.h and Linux");
  }
  void record_local_memory() const {}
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

void CuptiTracer::record_local_memory() {
  if (session_) session_->record_local_memory();
}

std::vector<GpuActivity> CuptiTracer::take() {
  if (!session_) return {};
  std::vector<GpuActivity> traced = Session::take();
  // CUPTI's correlation ids would give the order of queuing, but they can be wrong for a graph.
  std::ranges::sort(traced, {}, &GpuActivity::start_us);
  return traced;
}

std::vector<double> spans_between(const std::vector<GpuActivity>& traced,
                                  const std::string& boundary, std::size_t skipped) {
  std::vector<std::size_t> marks;
  for (std::size_t k = 0; k < traced.size(); ++k) {
    if (traced[k].name.ends_with(boundary)) marks.push_back(k);
  }
  std::vector<double> spans_us;
  for (std::size_t m = 0; m + 1 < marks.size(); m += 2) {
    double start_us = INFINITY, end_us = -INFINITY;
    for (std::size_t k = marks[m] + 1 + skipped; k < marks[m + 1]; ++k) {
      start_us = std::min(start_us, traced[k].start_us);
      end_us = std::max(end_us, traced[k].end_us);
    }
    spans_us.push_back(std::max(end_us - start_us, 0.0));
  }
  return spans_us;
}

}  // namespace stopwatch
