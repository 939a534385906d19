// Records when each kernel and copy starts and ends, with CUPTI, NVIDIA's profiling library.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace stopwatch {

struct KernelLaunch {
  std::uint64_t blocks = 0;            // Zero for a copy or a memset.
  int threads = 0, shared_bytes = 0;   // Per block.
  int registers = 0, local_bytes = 0;  // Per thread.
  bool operator==(const KernelLaunch&) const = default;
};

struct GpuActivity {
  std::string name;         // A kernel's name, or "H2D copy", "D2H copy", "copy" or "memset".
  double start_us, end_us;  // On the clock of now_us().
  KernelLaunch launch{};
  bool is_pageable = false;  // A transfer from or to pageable host memory.
};

// Traces until it is destroyed. Tracing reads no hardware counters, so it needs no permission.
class CuptiTracer {
 public:
  explicit CuptiTracer(const std::string& library = "");  // By default, the CUDA Toolkit's CUPTI.
  ~CuptiTracer();

  // The reason why tracing is not possible, or an empty string.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // CUPTI's records may show no local memory for a kernel that has some. After this call, the
  // tracer also asks the driver, which slows down each launch a little.
  void record_local_memory();

  // Returns the work that the GPU has finished since the previous call, in the order in which it
  // started.
  std::vector<GpuActivity> take();

 private:
  class Session;
  std::unique_ptr<Session> session_;
  std::string problem_;
};

// For each pair of kernels whose name ends with `boundary`, returns the time from the first start
// to the last end of the work between them. The first `skipped` activities of each pair do not
// count.
std::vector<double> spans_between(const std::vector<GpuActivity>& traced,
                                  const std::string& boundary, std::size_t skipped);

}  // namespace stopwatch
