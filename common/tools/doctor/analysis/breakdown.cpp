#include "breakdown.hpp"

#include "timeline.hpp"

namespace doctor {
namespace {

constexpr double clock_error_us = 30;  // CUPTI converts the GPU's times to the host's clock.
constexpr std::uint64_t small_copy_bytes = 4096;  // Such a copy is really a synchronization.
constexpr double pageable_bytes_per_us = 10'000;  // A usual speed without page faults: 10 GB/s.

template <class List, class Record>
auto between(const Reading& reading, List& records, std::uint32_t Record::* call) {
  const auto first = std::ranges::lower_bound(records, reading.start.call, {}, call);
  return std::ranges::subrange(
      first, std::ranges::upper_bound(first, records.end(), reading.stop.call, {}, call));
}

// A host clock around a pair of events contains the same calls, but it is the longer timer.
std::uint32_t timer_size(const Reading& reading) {
  return 2 * (reading.stop.call - reading.start.call) + (reading.is_events ? 0 : 1);
}

bool is_on_timed_stream(const Reading& reading, const GpuWork& work) {
  return work.stream == reading.start.stream || work.stream == reading.stop.stream;
}

class Splitter {
 public:
  Splitter(const Reading& reading, std::uint16_t region, const Records& records)
      : reading_(reading),
        region_(region),
        records_(records),
        calls_(between(reading, records.calls, &Call::id)),
        work_(between(reading, records.work, &GpuWork::call)) {}

  Breakdown run() {
    find_own_threads();
    place_in_time();
    add_overheads();
    add_own_work();
    add_calls();
    // Before other work is added, these parts are the interval's own work.
    found_.kernels_us = timeline_.covered_us(part::kernels, part::kernels, -INFINITY, INFINITY);
    found_.work_us = timeline_.covered_us(part::kernels, part::copies, -INFINITY, INFINITY);
    find_missed_work();
    add_earlier_work();
    found_.value_us = reading_.value_us;
    found_.real_us = to_us_ - from_us_;
    auto& us = found_.parts_us = timeline_.parts_us(from_us_, to_us_);
    found_.loads_a_library = us[part::preparation] > 1000;
    us[part::idle] += std::exchange(us[part::queued], 0);
    us[part::transfers] += std::exchange(us[part::copy_calls], 0);
    us[part::loading] += std::exchange(us[part::preparation], 0);
    found_.overlaps_transfers = found_.work_us - found_.kernels_us < 0.8 * transfers_us_;
    found_.is_launch_or_wait = reading_.is_launch_or_wait;
    return std::move(result_);
  }

 private:
  // A thread without a timer of its own works for the timing thread, as PyTorch's backward pass
  // does.
  void find_own_threads() {
    threads_.set(reading_.start.thread).set(reading_.stop.thread);
    const auto has_work = [&](const GpuWork& work) { return threads_[work.thread]; };
    const bool takes_helpers = !reading_.is_events || std::ranges::none_of(work_, has_work);
    for (const GpuWork& work : work_) {
      const bool is_helper = work.kind == WorkKind::kernel && !records_.timing_threads[work.thread];
      const bool is_timed = reading_.is_events && is_on_timed_stream(reading_, work);
      if (is_timed || (takes_helpers && is_helper)) threads_.set(work.thread);
      uses_timed_stream_ = uses_timed_stream_ || is_timed;
    }
  }

  // A program may time several streams at once, each with its own pair of events.
  [[nodiscard]] bool is_own(const GpuWork& work) const {
    const bool has_other_events = work.has_own_events && !is_on_timed_stream(reading_, work);
    return threads_[work.thread] && (!uses_timed_stream_ || !has_other_events);
  }

  // For events, the value is the exact length. The interval is placed as early as both allow.
  void place_in_time() {
    from_us_ = reading_.start.us;
    to_us_ = reading_.stop.us;
    if (!reading_.is_events) return;
    from_us_ = std::max(from_us_, to_us_ - reading_.value_us);
    for (const GpuWork& work : work_) {
      if (work.stream == reading_.start.stream && work.us > 0)
        from_us_ = std::min(from_us_, work.start_us);
    }
    to_us_ = from_us_ + reading_.value_us;
  }

  void add_overheads() {
    const std::vector<Overhead>& all = records_.overheads;
    auto one = std::ranges::lower_bound(all, from_us_, {}, &Overhead::start_us);
    for (; one != all.end() && one->start_us < to_us_; ++one) {
      if (one->kind == Overhead::context) {  // The driver starts up before the tracer, at time 0.
        const bool is_first = from_us_ < 0 && !reading_.is_events;
        const double driver_us = 1e6;
        timeline_.add(part::startup, is_first ? -driver_us : one->start_us, one->end_us);
      }
      if (one->kind == Overhead::jit) timeline_.add(part::jit, one->start_us, one->end_us);
      if (one->kind == Overhead::tracing) timeline_.add(part::tracing, one->start_us, one->end_us);
      if (one->kind != Overhead::autotuning) continue;
      // Between two of its timings, an autotuner loads, warms up and checks kernels.
      constexpr double same_search_us = 200'000;
      if (tunings_.empty() || one->start_us > tunings_.back().end_us + same_search_us)
        tunings_.push_back(*one);
      tunings_.back().end_us = std::max(tunings_.back().end_us, one->end_us);
    }
    for (const Overhead& tuning : tunings_)
      timeline_.add(part::autotuning, tuning.start_us, tuning.end_us);
  }

  void add_own_work() {
    std::set<std::size_t> different;
    auto call = calls_.begin();
    for (const GpuWork& work : work_) {
      while (call != calls_.end() && call->id < work.call) ++call;
      if (!is_own(work) || call == calls_.end()) continue;
      result_.has_lost_records = result_.has_lost_records || work.us == 0;
      if (std::ranges::any_of(tunings_, [&](auto one) {
            return work.start_us > one.start_us && work.start_us < one.end_us;
          }))
        continue;
      add_work(work, *call);
      if (different.size() < 16) different.insert(work.size * 1'000'003 + work.name);
      auto& contents = result_.contents;
      auto counted = std::ranges::find(contents, work.name, [](auto one) { return one.first; });
      if (counted == contents.end()) counted = contents.insert(counted, {work.name, 0});
      ++counted->second;
    }
    for (const std::size_t one : different) result_.work_hash = result_.work_hash * 31 + one;
  }

  void add_work(const GpuWork& work, const Call& call) {
    part::Part part = work.kind == WorkKind::kernel ? part::kernels : part::copies;
    if (work.is_transfer() && work.size > small_copy_bytes) {
      part = part::transfers;
      transfers_us_ += work.us;
      timeline_.add(part::copy_calls, call.start_us, call.end_us());
    }
    timeline_.add(part, work.start_us, work.end_us());
    timeline_.add(part::queued, call.end_us(), work.end_us());
    if (call.is_untouched && work.kind == WorkKind::pageable_transfer) {
      const double copy_us = static_cast<double>(work.size) / pageable_bytes_per_us;
      timeline_.add(part::page_faults, work.start_us + copy_us, call.end_us());
    }
    // A copy from pageable memory returns when its last piece is on the way. That is no mistake.
    if (work.kind != WorkKind::pageable_transfer)
      work_end_us_ = std::max(work_end_us_, work.end_us());
    if (work.end_us() <= to_us_) waited_until_us_ = std::max(waited_until_us_, work.end_us());
    if (work.smallest_timer < timer_size(reading_)) found_.is_total = true;
    if (work.kind != WorkKind::kernel) return;
    ++found_.kernels;
    if (records_.debug_kernels.contains(work.name)) found_.debug_us += work.us;
    found_.has_events_inside =
        work.has_own_events && (found_.kernels == 1 || found_.has_events_inside);
  }

  // Set-up is a first use if a kernel that never ran before follows it. Otherwise it is repeated.
  void add_calls() {
    std::uint32_t last_first_launch = 0;
    for (const Call& call : calls_) {
      if (call.is_first_launch && threads_[call.thread]) last_first_launch = call.id;
    }
    double host_from_us = from_us_, last_launch_us = from_us_;
    float slowest_allocation_us = -1;
    auto work = work_.begin();
    const auto add_host_code = [&](std::uint32_t next_call, double until_us) {
      for (; work != work_.end() && work->call < next_call; ++work) {
        if (is_own(*work)) host_from_us = std::max(host_from_us, work->end_us());
      }
      if (until_us - host_from_us > launch_gap_us_)
        timeline_.add(part::host, host_from_us, until_us);
    };
    for (const Call& call : calls_) {
      if (!threads_[call.thread]) continue;
      add_host_code(call.id, call.start_us);
      host_from_us = std::max(host_from_us, call.end_us());
      ++found_.calls;
      if (call.kind == CallKind::setup) {
        add_setup(call, call.id < last_first_launch || !tunings_.empty(), last_launch_us);
      } else if (call.kind == CallKind::allocation) {
        timeline_.add(part::allocation, call.start_us, call.end_us());
        if (call.us > slowest_allocation_us)
          result_.allocation_call = records_.call_names[call.name];
        slowest_allocation_us = std::max(slowest_allocation_us, call.us);
      } else if (call.kind == CallKind::launch || call.kind == CallKind::graph) {
        add_launch(call);
        last_launch_us = call.end_us();
      } else if (call.kind == CallKind::host_function && reading_.is_events) {
        add_host_function(call);
      } else if (call.can_wait()) {
        waited_until_us_ = std::max(waited_until_us_, call.end_us());
        last_wait_us_ = call.end_us();
      } else if (call.kind == CallKind::other && call.us > launch_gap_us_) {
        // CUDA also loads a kernel when a call such as cudaFuncSetAttribute first names it.
        const bool loads =
            call.id < last_first_launch &&
            contains(records_.call_names[call.name], {"Func", "Kernel", "Symbol", "Occupancy"});
        timeline_.add(loads ? part::loading : part::host, call.start_us, call.end_us());
      }
    }
    if (!reading_.is_events) add_host_code(UINT32_MAX, to_us_);
  }

  // Libraries unpack or compile their code before they load it, so that host code is part of it.
  void add_setup(const Call& call, bool is_first_use, double last_launch_us) {
    timeline_.add(is_first_use ? part::loading : part::setup, call.start_us, call.end_us());
    if (!call.is_from_library) return;
    timeline_.add(is_first_use ? part::preparation : part::setup, last_launch_us, call.start_us);
  }

  void add_launch(const Call& call) {
    if (call.is_captured) return;
    ++found_.launches;
    last_wait_us_ = -INFINITY;
    if (call.kind == CallKind::launch && !call.has_work) result_.has_lost_records = true;
    constexpr double usual_launch_us = 10;
    if (call.is_first_launch)
      timeline_.add(part::loading, call.start_us + usual_launch_us, call.end_us());
  }

  // A trace does not say how long a host function ran. The stream's next work had to wait for it.
  void add_host_function(const Call& call) {
    const auto next = std::ranges::upper_bound(work_, call.id, {}, &GpuWork::call);
    timeline_.add(part::host, call.start_us, next == work_.end() ? to_us_ : next->start_us);
    timeline_.clear(part::queued);
  }

  void find_missed_work() {
    const auto is_elsewhere = [&](const GpuWork& work) {
      return is_own(work) && !is_on_timed_stream(reading_, work);
    };
    const bool can_miss = reading_.is_events
                              ? std::ranges::any_of(work_, is_elsewhere)
                              : work_end_us_ > std::max(to_us_, last_wait_us_ + clock_error_us);
    if (can_miss)
      found_.missed_us =
          found_.work_us - timeline_.covered_us(part::kernels, part::copies, from_us_, to_us_);
  }

  // Work that was launched earlier is part of a host clock's time only if the host waited for it.
  void add_earlier_work() {
    constexpr int enough_finished = 64;
    int finished = 0;
    double carried_until_us = from_us_;
    for (auto work = work_.begin(); work != records_.work.begin() && finished < enough_finished;) {
      --work;
      finished = work->end_us() <= from_us_ ? finished + 1 : 0;
      if (finished > 0 || work->kind == WorkKind::pageable_transfer) continue;
      if (!threads_[work->thread] && records_.timing_threads[work->thread]) continue;
      found_.starts_too_early =
          found_.starts_too_early || work->end_us() > from_us_ + clock_error_us;
      if (!reading_.is_events && work->end_us() > waited_until_us_ + clock_error_us) continue;
      timeline_.add(part::unrelated, work->start_us, work->end_us());
      if (work->region == region_) carried_until_us = std::max(carried_until_us, work->end_us());
    }
    found_.carried_us = carried_until_us - from_us_;
  }

  const Reading& reading_;
  // The host can need this long to prepare one launch. A longer gap is host code.
  double launch_gap_us_ = reading_.is_python ? 500 : 100;
  std::uint16_t region_;
  const Records& records_;
  std::ranges::subrange<std::deque<Call>::const_iterator> calls_;
  std::ranges::subrange<std::deque<GpuWork>::const_iterator> work_;
  std::bitset<256> threads_;
  bool uses_timed_stream_ = false;
  double from_us_ = 0, to_us_ = 0, transfers_us_ = 0;
  std::vector<Overhead> tunings_;
  double work_end_us_ = -INFINITY, waited_until_us_ = -INFINITY, last_wait_us_ = -INFINITY;
  Timeline timeline_;
  Breakdown result_;
  Interval& found_ = result_.interval;
};

}  // namespace

std::size_t mark_timed_work(const Reading& reading, std::uint16_t region, Records& records) {
  const auto timed = between(reading, records.work, &GpuWork::call);
  for (GpuWork& work : timed) {
    const bool is_timed = reading.is_events ? is_on_timed_stream(reading, work)
                                            : work.thread == reading.start.thread ||
                                                  !records.timing_threads[work.thread];
    if (!is_timed) continue;
    work.has_own_events = work.has_own_events || reading.is_events;
    if (timer_size(reading) > work.smallest_timer) continue;
    work.smallest_timer = timer_size(reading);
    work.region = region;
  }
  return timed.size() + between(reading, records.calls, &Call::id).size();
}

Breakdown break_down(const Reading& reading, std::uint16_t region, const Records& records) {
  return Splitter(reading, region, records).run();
}

}  // namespace doctor
