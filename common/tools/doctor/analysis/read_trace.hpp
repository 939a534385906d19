// Reads a trace into a summary. After its header, each line of a trace starts with its kind. Times
// are in nanoseconds.
//
//   process          The lines of the next process follow.
//   site             A call stack, as in site.hpp. Sites are numbered from 1.
//   name             The name of a kernel or a copy. Names are numbered from 0.
//   clock            host thread, time, site, and the CPU time or -1
//   call             call id, host thread, start, duration, function, status
//   untouched        the same, for a copy into new pages
//   record, wait     the same, and the stream and the event
//   graph, malloc    the same, and the stream or the bytes
//   elapsed          the same, and two events and the result in milliseconds
//   at               a call id, and its site
//   kernel, copy     call id, start, duration, name, stream, and threads or bytes
//   pageable, pinned the same, for a transfer
//   context, jit     start and duration of creating a context, or of compiling PTX
//   tracing          start and duration of the doctor's and CUPTI's own work
//   stream, device, package, blocking, debug, printf
//                    facts about a stream, the GPU, the framework, CUDA_LAUNCH_BLOCKING or a kernel
//   exit-status, dropped, problem, end
//                    an error after the last call; lost records; why tracing did not start; the end
#pragma once

#include <istream>
#include <memory>

#include "summary.hpp"

namespace doctor {

// The first line of a trace. Change the number when a line changes its meaning, and record lesson
// 13's two traces again with --save-trace.
inline constexpr const char* trace_header = "stopwatch-trace 2";

class TraceReader {
 public:
  // The default needs up to 170 MB. Four fifths of the records always stay in memory, which is
  // enough for a million launches in one timed interval.
  explicit TraceReader(std::size_t max_records = 2'600'000);
  ~TraceReader();

  // A trace can come in several pieces. Throws if it is damaged, or from another version.
  void read(std::istream& lines);
  Summary finish();

 private:
  class Process;
  Summary summary_;
  std::size_t max_records_;
  bool has_header_ = false;
  std::unique_ptr<Process> process_;
};

}  // namespace doctor
