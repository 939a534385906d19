// The records of a trace: the host's CUDA calls, and the work that they gave to the GPU.
#pragma once

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace doctor {

enum class CallKind : std::uint8_t {
  other,
  launch,
  graph,
  host_function,
  copy,
  synchronization,
  allocation,
  setup,  // Loads code, or creates a library's plan or handle.
  record,
  wait,  // A stream waits for an event.
  elapsed
};

// A trace can have millions of these, so they hold numbers in place of names.
struct Call {
  double start_us = 0;
  float us = 0;
  float value_us = 0;    // What an `elapsed` call returned.
  std::uint32_t id = 0;  // Increases with each call of the process.
  std::uint32_t event = 0;
  std::uint32_t stream = 0;  // An `elapsed` call has its second event here.
  std::uint32_t site = 0;    // Where the user's code made the call. 0 if that is not known.
  std::uint16_t name = 0;
  std::uint8_t thread = 0;
  CallKind kind = CallKind::other;
  bool is_captured : 1 = false;   // It was added to a CUDA graph, and did not run.
  bool is_untouched : 1 = false;  // It copies into pages that have no memory yet.
  bool is_from_library : 1 = false;
  bool has_work : 1 = false;
  bool is_first_launch : 1 = false;

  [[nodiscard]] double end_us() const { return start_us + us; }
  [[nodiscard]] bool can_wait() const {
    return kind == CallKind::synchronization || kind == CallKind::copy;
  }
};

enum class WorkKind : std::uint8_t { kernel, pinned_transfer, pageable_transfer, copy };

struct GpuWork {
  double start_us = 0;
  std::uint64_t size = 0;  // The threads of a kernel, or else the bytes.
  float us = 0;            // Zero if CUPTI has no time for it.
  std::uint32_t call = 0, name = 0, stream = 0;
  std::uint32_t smallest_timer = UINT32_MAX;  // The fewest calls of any timed interval around it.
  std::uint16_t region = UINT16_MAX;          // The region of that interval.
  std::uint8_t thread = 0;
  WorkKind kind : 4 = WorkKind::kernel;
  bool has_own_events : 1 = false;  // A pair of events on its own stream contains it.

  [[nodiscard]] double end_us() const { return start_us + us; }
  [[nodiscard]] bool is_transfer() const {
    return kind == WorkKind::pinned_transfer || kind == WorkKind::pageable_transfer;
  }
};

struct ClockRead {
  double us = 0;
  double cpu_us = -1;  // What a clock that counts CPU time returned.
  std::uint32_t site = 0;
  std::uint8_t thread = 0;
};

// A time in which the driver or CUPTI worked for itself, or in which a library timed kernels.
struct Overhead {
  enum Kind : std::uint8_t { context, jit, tracing, autotuning };
  double start_us, end_us;
  Kind kind;
};

// What the program measured once: two reads of a clock, or one cudaEventElapsedTime.
struct Reading {
  struct End {
    double us = 0;           // The GPU can reach an event later than this, but not earlier.
    std::uint32_t call = 0;  // The first or the last call in the interval.
    std::uint32_t site = 0, stream = 0;
    std::uint8_t thread = 0;
  };
  End start{}, stop{};
  double value_us = 0;
  bool is_events = false;
  bool is_cpu_time = false;
  bool is_python = false;
  bool is_guessed = false;   // The source does not show that the program subtracts these reads.
  bool is_repeated = false;  // The same line has stopped this start before.
  bool is_launch_or_wait = false;  // It times only that, and a longer interval has the whole work.
  const char* obstacle = nullptr;  // Why it cannot be checked.
};

// Splits a line of a trace into its fields.
class Fields {
 public:
  explicit Fields(std::string_view line) : rest_(line) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  std::string_view word(char end = ' ') {
    const std::string_view word = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(word.size() + 1, rest_.size()));
    return word;
  }
  template <class Number = std::uint32_t>
  Number number() {
    Number value{};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) throw std::runtime_error("a number is missing");
    rest_.remove_prefix(std::min<std::size_t>(end - rest_.data() + 1, rest_.size()));
    return value;
  }
  double us() { return static_cast<double>(number<std::int64_t>()) / 1e3; }  // The file has ns.
  [[nodiscard]] std::string rest() const { return std::string(rest_); }

 private:
  std::string_view rest_;
};

// Gives each different text a number.
class Numbering {
 public:
  std::uint32_t number_of(std::string_view text) {
    if (!texts_.empty() && text == texts_[last_]) return last_;
    auto found = numbers_.find(text);
    if (found == numbers_.end()) {
      found = numbers_.emplace(text, static_cast<std::uint32_t>(texts_.size())).first;
      texts_.emplace_back(text);
    }
    return last_ = found->second;
  }
  [[nodiscard]] const std::string& operator[](std::size_t number) const { return texts_[number]; }

 private:
  std::map<std::string, std::uint32_t, std::less<>> numbers_;
  std::vector<std::string> texts_;
  std::uint32_t last_ = 0;
};

// The most recent records of one process, in the order of its calls.
struct Records {
  std::deque<Call> calls;
  std::deque<GpuWork> work;
  std::vector<Overhead> overheads;
  Numbering call_names;
  std::vector<std::string> work_names;
  std::set<std::uint32_t> debug_kernels;  // They were built with -G.
  std::bitset<256> timing_threads;        // They have timers of their own.
};

inline bool contains(std::string_view text, std::initializer_list<std::string_view> any_of) {
  return std::ranges::any_of(any_of, [&](auto part) { return text.find(part) != text.npos; });
}

}  // namespace doctor
