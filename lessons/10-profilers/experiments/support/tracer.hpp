// Has CUPTI, the library behind NVIDIA's profilers, note when each kernel and copy starts and ends.
#pragma once

#include <memory>

#include "trace.hpp"

// It traces for as long as it lives. Tracing reads no counters, so it needs no permission.
class Tracer {
 public:
  explicit Tracer(const std::string& library = "");  // Empty: the toolkit's own CUPTI.
  ~Tracer();

  // Why it is not tracing, or an empty string.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // Moves what the GPU has finished to the end of `trace`. A kernel goes by its name, and the rest
  // by "upload", "download", "copy" and "memset".
  void collect(Trace& trace);

 private:
  class Session;
  std::unique_ptr<Session> session_;
  std::string problem_;
};
