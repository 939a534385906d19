// A site is a call stack in the user's source, at which the program read a clock or called CUDA.
#pragma once

#include "records.hpp"

namespace doctor {

struct Frame {
  std::uint64_t line = 0;  // Or the address, if `file` is empty.
  std::string function{}, file{};

  bool operator==(const Frame&) const = default;
};

// What the program does with the time that it read.
struct ClockUse {
  bool is_timer = true;           // False for a deadline, a time stamp in a log, and the like.
  bool is_start = false;          // It is subtracted from a later time.
  bool is_stop = false;           // An earlier time is subtracted from it.
  bool is_only_compared = false;  // That difference only ends a loop, or the like.
  bool is_restarted_sometimes = false;  // As in `if (step % 5 == 0) last = now`.
  std::size_t frame = 0;    // The frame that does this. Those before it are helper functions.
  std::string stored_in{};  // The names of variables, with a space before and after each.
  std::string minus{};      // The same, for what is subtracted from it.
  std::string object{};  // The timer object or the list that keeps the time, if its name is known.
};

struct Site {
  bool is_python = false;
  std::string library{};  // The user's code called this library, which did the rest.
  ClockUse use{};
  std::vector<Frame> frames{};  // The innermost is the first.

  // Such a library times the user's code on request. Others time their own kernels, to choose one.
  [[nodiscard]] bool is_benchmark() const {
    return contains(library,
                    {"triton/testing", "/utils/benchmark/", "cupyx/profiler", "timer.cuh"});
  }
};

// A site as a line of a trace, and back. The line has no kind and no line break.
std::string site_line(const Site& site);
Site parse_site(Fields fields);

// The part of the source between two sites, in the words of the report.
struct Location {
  std::string range{};                 // "train.py:12-14"
  std::string first{};                 // "train.py:12"
  std::string start{}, stop{};         // "line 12", "line 14"
  std::vector<std::string> callers{};  // "main.py:30", and so on outward.
  bool has_lines = false;
  bool is_python = false, is_timeit = false;
};
Location locate(const Site& start, const Site& stop);

}  // namespace doctor
