// Reads a trace into a summary. ../README.md describes the lines.
#pragma once

#include <istream>
#include <memory>

#include "summary.hpp"

namespace doctor {

// The first line of a trace. Change the number when a line changes its meaning.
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
