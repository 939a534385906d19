// Records when each kernel and copy starts and ends, with CUPTI, NVIDIA's profiling library.
#pragma once

#include <memory>

#include "trace.hpp"

// Traces until it is destroyed. Tracing reads no hardware counters, so it needs no permission.
class Tracer {
 public:
  explicit Tracer(const std::string& library = "");  // By default, the CUDA Toolkit's CUPTI.
  ~Tracer();

  // The reason why tracing is not possible, or an empty string.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // Appends the work that the GPU has finished to `trace`. A kernel keeps its name. Other work is
  // named "H2D copy", "D2H copy", "copy" or "memset".
  void collect(Trace& trace);

 private:
  class Session;
  std::unique_ptr<Session> session_;
  std::string problem_;
};
