// What the analysis keeps of a run. It grows by one number for each repeat, and not with the
// launches.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "site.hpp"
#include "stopwatch/core/device.cuh"

namespace doctor {

// Keeps a fair sample of the values. Keeping every second one would miss a pattern in them.
template <class T, std::size_t limit>
class Sample {
 public:
  void add(const T& value) {
    random_ = random_ * 6364136223846793005 + 1442695040888963407;
    const std::size_t place = (random_ >> 24) % ++count_;
    if (kept_.size() < limit) return kept_.push_back(value);
    if (place < limit) kept_[place] = value;
  }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const std::vector<T>& kept() const { return kept_; }

 private:
  std::vector<T> kept_;
  std::size_t count_ = 0;
  std::uint64_t random_ = 0;
};

// Of two middle values it returns the lower one, so the result is always one of the values.
inline double median_of(std::vector<float> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The parts of a timed interval. If several happen at once, the time counts for the first of them.
namespace part {
enum Part : std::uint8_t {
  autotuning,
  kernels,
  page_faults,
  transfers,
  copies,
  unrelated,
  queued,  // The GPU has its next work, but has not started it. The result counts this as `idle`.
  startup,
  tracing,
  jit,
  loading,
  setup,
  allocation,
  copy_calls,   // The result counts this as `transfers`.
  preparation,  // A library's host code before it loads a module. It counts as `loading`.
  host,
  idle,
  count
};

struct Name {
  Part part;
  const char *id, *text;
};
inline constexpr Name names[] = {{kernels, "kernels", "kernels"},
                                 {transfers, "transfers", "transfers"},
                                 {page_faults, "page_faults", "page faults"},
                                 {copies, "copies", "copies and memsets on the GPU"},
                                 {unrelated, "unrelated", "earlier or other work on the GPU"},
                                 {allocation, "allocation", "allocation"},
                                 {startup, "startup", "creating the CUDA context"},
                                 {loading, "loading", "module loading"},
                                 {jit, "jit", "JIT compilation"},
                                 {autotuning, "autotuning", "autotuning"},
                                 {setup, "setup", "plans, handles and modules, again"},
                                 {host, "host", "idle GPU: host code"},
                                 {tracing, "tracing", "idle GPU: tracing"},
                                 {idle, "idle", "idle GPU: launches and waits"}};
}  // namespace part

// What happened in one repeat of a timed region.
struct Interval {
  double value_us = 0;                           // What the program read.
  double real_us = 0;                            // Differs only for a clock that counts CPU time.
  std::array<float, part::count> parts_us = {};  // These add up to real_us.
  double work_us = 0;     // How long the GPU was busy with the work that the interval launched.
  double kernels_us = 0;  // The same for its kernels.
  double missed_us = 0;   // The part of work_us that was outside the interval.
  double carried_us = 0;  // The part `unrelated` that the region's previous repeat launched.
  double debug_us = 0;    // Kernels that were built with -G.
  std::uint32_t kernels = 0, launches = 0, calls = 0;  // A graph is one launch of many kernels.
  bool is_total = false;                               // It contains a shorter timer.
  bool has_events_inside = false;
  bool is_launch_or_wait = false;
  bool overlaps_transfers = false;
  bool starts_too_early = false;  // Earlier work was running at its start.
  bool loads_a_library = false;   // The loading came with host code, such as a compiler's.

  [[nodiscard]] double untraced_us() const { return real_us - parts_us[part::tracing]; }
  [[nodiscard]] double first_use_us() const {
    return parts_us[part::loading] + parts_us[part::jit] + parts_us[part::autotuning];
  }
};

// The repeats of a region that launched the same kernels and copies, with the same sizes.
struct Repeats {
  std::vector<std::pair<std::string, std::size_t>> contents{};  // Each name, and its count.
  std::string allocation_call{};
  std::vector<float> values_us{};
  Sample<Interval, 64> intervals{};
  Interval first{};
  std::size_t first_uses = 0;  // How many repeats had a first launch or the start-up,
  Interval first_use{};        // and the first of those.

  // The parts are those of the kept repeat that is nearest to the median.
  [[nodiscard]] Interval median() const {
    const double us = median_of(values_us);
    const auto distance = [&](const Interval& one) { return std::abs(one.value_us - us); };
    Interval nearest = std::ranges::min(intervals.kept(), {}, distance);
    nearest.value_us = us;
    return nearest;
  }
};

// A part of the source that the program times: two reads of a clock, or a pair of events.
struct Region {
  Location location{};
  std::string start_key{}, stop_key{};  // Its two ends: a call stack, or a start's variable.
  bool is_events = false, is_cpu_time = false, is_guessed = false;
  bool is_in_one_list = false;    // One list keeps both times, as it does for a program's phases.
  bool is_running_total = false;  // One line reads the time since the same start again and again.
  bool is_timer = true;           // False if it is polled, or if it is the code between two timers.
  double last_stop_us = 0;
  std::map<std::size_t, Repeats> by_work{};  // The key is a hash of the work.
  std::vector<float> unchecked_us{};
  std::string obstacle{};  // Why those repeats were not checked.

  // True if `test` holds for the median repeat of any kind of work.
  template <class Test>
  [[nodiscard]] bool any_median(const Test& test) const {
    return std::ranges::any_of(by_work, [&](const auto& one) { return test(one.second.median()); });
  }
  [[nodiscard]] bool has_kernels() const {
    return any_median([](const Interval& one) { return one.kernels > 0; });
  }
  [[nodiscard]] std::size_t count() const {
    std::size_t all = 0;
    for (const auto& [work, repeats] : by_work) all += repeats.values_us.size();
    return all;
  }
  // The kind of work with the most repeats. There must be one.
  [[nodiscard]] const Repeats& usual() const {
    const auto size = [](const auto& one) { return one.second.values_us.size(); };
    return std::ranges::max_element(by_work, {}, size)->second;
  }
};

struct Kernel {
  double first_us = 0, first_call_us = 0, total_us = 0;
  std::size_t launches = 0;
  Sample<float, 256> later_us, later_call_us;
  bool has_printf = false;
};

struct Transfers {
  std::uint64_t bytes = 0;
  double total_us = 0;
  std::size_t count = 0;
};

struct FailedCall {
  std::string name;  // Of the first call that returned this status. Empty if no call did.
  int status = 0;
  std::size_t count = 0;
  Location location{};
  std::string unfinished_kernel{};
};

// A line at which the host waited for the GPU.
struct Wait {
  double total_us = 0;
  std::map<std::string, double> kernels_us;
};

struct Summary {
  std::vector<Region> regions;
  std::map<std::string, std::string> benchmarks;  // Each line that has a library time its code.
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Transfers> transfers;
  std::map<std::string, Wait> waits;
  std::vector<FailedCall> failures;
  std::set<std::string> gaps;      // What is missing from the trace.
  std::set<std::string> packages;  // Of Python, such as "torch".
  std::string problem;             // Why CUPTI could not trace a process.
  std::optional<stopwatch::Device> device;
  std::size_t processes = 0, calls = 0, contexts = 0;
  double context_us = 0;
  std::uint64_t allocated_bytes = 0;
  bool blocks_launches = false;
};

// True if `us` is at least `least_us`, and a real part of the interval.
inline bool matters(double us, double least_us, const Interval& interval) {
  return us >= least_us && us >= 0.1 * interval.untraced_us();
}

}  // namespace doctor
