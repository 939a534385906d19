// What the parts of the tracer share.
#pragma once

#include <atomic>
#include <set>

#include "../clocks/clocks.hpp"
#include "stopwatch/timing/cupti_session.hpp"
#include "trace_file.hpp"

namespace doctor {

struct Recording {
  // The files' names start with the time, so that sorting them puts the processes in order.
  explicit Recording(const std::string& folder)
      : path(folder + "/" + std::to_string(1'000'000'000'000'000'000 + zero_ns) + "-" +
             std::to_string(process)) {}

  std::int64_t zero_ns = now_ns();
  pid_t process = getpid();
  std::string path;
  // The GPU's records have their own buffer, so that CUPTI's thread never holds up a CUDA call.
  TraceFile file{path + ".trace"}, gpu_file{path + ".trace"}, places{path + ".places"};
  bool has_cupti = false;
  std::atomic<bool> is_on = false;
  std::atomic<int> device = -1;  // That of the first GPU work.

  std::mutex mutex;  // Protects `contexts`.
  std::set<CUcontext> contexts;

  [[nodiscard]] std::int64_t since_zero(std::uint64_t ns) const {
    return static_cast<std::int64_t>(ns) - zero_ns;
  }
};

// It is never destroyed, because the program can still call CUDA while it exits.
inline Recording* recording = nullptr;

// ---- calls.cpp: what the host does ----

void enable_callbacks(CUpti_SubscriberHandle subscriber);
void on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
void ignore_calls_of_this_thread();
void record_clock_reads();

// ---- records.cpp: what the GPU does ----

void on_record(const CUpti_Activity& record);
void record_module(std::string_view cubin);
void record_device(int device);

}  // namespace doctor
