// Analyzes the records of one process, in batches, so that a trace of any length fits in memory.
#pragma once

#include "clock_pairs.hpp"
#include "stream_order.hpp"
#include "summary.hpp"

namespace doctor {

class ProcessTrace {
 public:
  ProcessTrace(Summary& summary, std::size_t max_records)
      : summary_(summary), max_records_(max_records) {}

  // The reader fills these.
  Records records;
  StreamOrder streams;
  std::vector<Site> sites{1};  // Site 0 stands for "not known".
  std::vector<ClockRead> clock_reads;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> call_sites;
  std::map<std::uint32_t, std::size_t> first_failures;  // From a call to Summary::failures.

  void analyze_if_full();
  void analyze_the_rest();

 private:
  void forget_oldest();
  void analyze(std::size_t end);
  void add_sites();
  void add_work(GpuWork& work, Call& call);
  void add_wait(const Call& call, std::deque<GpuWork>::iterator work);
  void add_clock_readings(double until_us);
  [[nodiscard]] bool may_stop_early(const Reading& reading, const Reading& longer) const;
  void add_reading(Reading reading, std::uint32_t reader = 0);
  void add_library_reading(const Reading& reading);
  std::optional<std::uint16_t> region_of(const Reading& reading);
  void break_down_readings();

  Summary& summary_;
  std::size_t max_records_, steps_left_ = 0;
  std::size_t full_at_ = max_records_;
  std::size_t analyzed_ = 0;  // The number of calls at the front of `records` that are done.
  std::uint32_t forgotten_call_ = 0;
  double forgotten_until_us_ = -INFINITY;
  ClockPairs clock_pairs_{sites};
  std::vector<std::pair<Reading, std::uint16_t>>
      readings_;  // With the number of each one's region.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint16_t> regions_;  // By their sites.
  std::vector<Kernel*> kernels_;  // By the number of the name. Null until the first launch.
};

// Removes the regions that turned out not to be timers of GPU work.
void keep_timers(std::vector<Region>& regions);

}  // namespace doctor
