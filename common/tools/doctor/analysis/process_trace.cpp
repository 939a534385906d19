#include "process_trace.hpp"

#include <functional>

#include "breakdown.hpp"
#include "stopwatch/core/text.hpp"

namespace doctor {
namespace {

constexpr std::size_t max_regions = 1000, max_kinds_of_work = 200, max_readings = 50'000;
constexpr std::uint16_t no_region = UINT16_MAX;

template <class Range, class Key>
void sort_by(Range& range, Key key) {
  if (!std::ranges::is_sorted(range, {}, key)) std::ranges::sort(range, {}, key);
}

std::string key_of(Site site) {
  site.use = {};
  return site_line(site);
}

// A loop's first repeat often starts in another line, but it sets the same variable.
std::string key_of_start(const Site& start, const Site& stop) {
  for (Fields names(stop.use.minus); !names.empty();) {
    std::string name = stopwatch::concat(" ", names.word(), " ");
    if (contains(start.use.stored_in, {name})) return name;
  }
  return key_of(start);
}

void add_repeat(Region& region, const Breakdown& found, const std::vector<std::string>& names) {
  const bool has_room = region.by_work.size() < max_kinds_of_work;
  Repeats& repeats =
      region.by_work[has_room || region.by_work.contains(found.work_hash) ? found.work_hash : 1];
  const Interval& interval = found.interval;
  if (repeats.values_us.empty()) {
    for (const auto& [name, count] : found.contents)
      repeats.contents.emplace_back(names[name], count);
  }
  if (!found.allocation_call.empty()) repeats.allocation_call = found.allocation_call;
  repeats.values_us.push_back(static_cast<float>(interval.value_us));
  repeats.intervals.add(interval);
  const double first_use_us = interval.first_use_us() + interval.parts_us[part::startup];
  if (repeats.values_us.size() == 1) repeats.first = interval;
  if (matters(first_use_us, 5, interval) && repeats.first_uses++ == 0) repeats.first_use = interval;
}

using Calls = std::ranges::subrange<std::deque<Call>::const_iterator>;

Calls calls_between(double from_us, double to_us, const Records& records) {
  return {std::ranges::lower_bound(records.calls, from_us, {}, &Call::start_us),
          std::ranges::lower_bound(records.calls, to_us, {}, &Call::start_us)};
}

bool has_work(const Calls& calls) {
  return std::ranges::any_of(calls, [](const Call& call) { return call.has_work; });
}

}  // namespace

// The records of GPU work arrive later than their calls, so the newest calls have to wait.
void ProcessTrace::analyze_if_full() {
  const auto size = [&] { return records.calls.size() + records.work.size(); };
  // Pairing the clock's reads needs about four times a record's memory for each.
  const auto weight = [&] { return size() + 4 * clock_reads.size(); };
  if (weight() < full_at_) return;
  analyze(records.calls.size() - std::min(max_records_ / 25, records.calls.size() / 2));
  while (size() > max_records_ / 5 * 4) forget_oldest();
  // However much had to wait, the next batch has room for new records.
  full_at_ = std::max(max_records_, weight() + max_records_ / 5);
}

void ProcessTrace::analyze_the_rest() { analyze(records.calls.size()); }

void ProcessTrace::forget_oldest() {
  if (!records.work.empty() &&
      (records.calls.empty() || records.work[0].call <= records.calls[0].id)) {
    forgotten_call_ = std::max(forgotten_call_, records.work[0].call);
    return records.work.pop_front();
  }
  forgotten_call_ = std::max(forgotten_call_, records.calls[0].id);
  forgotten_until_us_ = records.calls[0].start_us;
  records.calls.pop_front();
  if (analyzed_ > 0) --analyzed_;
}

void ProcessTrace::analyze(std::size_t end) {
  sort_by(records.calls, &Call::id);
  sort_by(records.work, &GpuWork::call);
  std::erase_if(records.overheads, [&](auto one) { return one.end_us < forgotten_until_us_; });
  add_sites();
  steps_left_ = 20 * max_records_;  // Very many long intervals that overlap would take hours.
  auto work = records.work.begin();
  for (; analyzed_ < end; ++analyzed_) {
    Call& call = records.calls[analyzed_];
    for (; work != records.work.end() && work->call <= call.id; ++work) {
      if (work->call == call.id) add_work(*work, call);
    }
    if (call.kind == CallKind::record) streams.record(call);
    if (call.kind == CallKind::wait) streams.wait(call);
    if (call.kind == CallKind::elapsed) add_reading(streams.read(call), call.site);
    if (call.can_wait() && call.site != 0 && !sites[call.site].is_benchmark()) add_wait(call, work);
  }
  add_clock_readings(end < records.calls.size() ? records.calls[end].start_us : INFINITY);
  break_down_readings();
}

void ProcessTrace::add_sites() {
  for (const auto& [id, number] : std::exchange(call_sites, {})) {
    const auto call = std::ranges::lower_bound(records.calls, id, {}, &Call::id);
    if (call == records.calls.end() || call->id != id) continue;
    const Site& site = sites[number];
    const bool is_math_library =
        contains(site.library,
                 {"libcublas", "libcufft", "libcudnn", "libcusolver", "libcusparse", "libcurand"});
    if (call->kind == CallKind::allocation && is_math_library) call->kind = CallKind::setup;
    if (site.is_python || contains(site.library, {".so"})) call->is_from_library = true;
    if (site.frames.empty()) continue;
    call->site = number;
    if (first_failures.contains(id))
      summary_.failures[first_failures[id]].location = locate(site, site);
  }
}

void ProcessTrace::add_work(GpuWork& work, Call& call) {
  work.thread = call.thread;
  call.has_work = true;
  if (call.kind == CallKind::graph) work.stream = call.stream;  // Branches use hidden streams.
  if (work.us == 0) return;
  streams.occupy(work.stream, work.end_us());
  const std::string& name = records.work_names[work.name];
  if (name != "D2H copy") call.is_untouched = false;
  if (work.is_transfer()) {
    const char* memory = work.kind == WorkKind::pinned_transfer ? ", pinned" : ", pageable";
    const std::string direction = name == "H2D copy" ? "host to device" : "device to host";
    Transfers& transfers = summary_.transfers[direction + memory];
    transfers.bytes += work.size;
    transfers.total_us += work.us;
    ++transfers.count;
  }
  if (work.kind != WorkKind::kernel) return;
  kernels_.resize(records.work_names.size());
  Kernel*& kernel = kernels_[work.name];
  if (kernel == nullptr) {
    kernel = &summary_.kernels[name];
    kernel->first_us = work.us;
    kernel->first_call_us = call.us;
    call.is_first_launch = true;
  } else {
    kernel->later_us.add(work.us);
    kernel->later_call_us.add(call.us);
  }
  kernel->total_us += work.us;
  ++kernel->launches;
}

// `work` is the first record after the call's.
void ProcessTrace::add_wait(const Call& call, std::deque<GpuWork>::iterator work) {
  const std::string place = locate(sites[call.site], sites[call.site]).first;
  for (int finished = 0; work != records.work.begin() && finished < 16;) {
    --work;
    const double us =
        std::min(work->end_us(), call.end_us()) - std::max(work->start_us, call.start_us);
    finished = work->end_us() < call.start_us ? finished + 1 : 0;
    if (us <= 0 || work->kind != WorkKind::kernel) continue;
    Wait& wait = summary_.waits[place];
    wait.total_us += us;
    wait.kernels_us[records.work_names[work->name]] += us;
  }
}

void ProcessTrace::add_clock_readings(double until_us) {
  sort_by(clock_reads, &ClockRead::us);
  const auto end = std::ranges::lower_bound(clock_reads, until_us, {}, &ClockRead::us);
  std::vector<Reading> readings = clock_pairs_.pair({clock_reads.begin(), end}, records.calls);
  clock_reads.erase(clock_reads.begin(), end);

  // The intervals that the source shows, by their start and stop, and the first start of each stop.
  std::map<std::pair<double, double>, const Reading*> known;
  std::map<double, double> first_starts_us;
  for (const Reading& reading : readings) {
    if (reading.is_guessed) continue;
    known[{reading.start.us, reading.stop.us}] = &reading;
    double& first_us = first_starts_us.emplace(reading.stop.us, reading.start.us).first->second;
    first_us = std::min(first_us, reading.start.us);
  }
  for (Reading& reading : readings) {
    const auto calls = calls_between(reading.start.us, reading.stop.us, records);
    const auto next = known.upper_bound({reading.start.us, reading.stop.us});
    const bool is_extended = next != known.end() && next->first.first == reading.start.us;
    if (calls.empty()) continue;                      // It times the CPU only.
    if (reading.is_guessed && is_extended) continue;  // It ends at a time stamp inside a timer.
    reading.start.call =
        reading.start.us < forgotten_until_us_ ? forgotten_call_ : calls.front().id;
    reading.stop.call = calls.back().id;
    const bool is_wait = !reading.is_guessed &&
                         first_starts_us[reading.stop.us] < reading.start.us && !has_work(calls);
    reading.is_launch_or_wait = is_wait || (is_extended && may_stop_early(reading, *next->second));
    if (sites[reading.stop.site].use.is_restarted_sometimes) {
      reading.obstacle = "the program may use only some of these reads";
    }
    add_reading(reading);
  }
}

// `longer` is the next interval with the same start. If it has more work, the program takes both
// for times of the GPU, unless one line reads both, as a log of the progress does.
bool ProcessTrace::may_stop_early(const Reading& reading, const Reading& longer) const {
  const Site &stop = sites[reading.stop.site], &later = sites[longer.stop.site];
  const auto own_line = std::views::take(stop.use.frame + 1);
  const bool is_progress =
      reading.is_repeated || std::ranges::equal(stop.frames | own_line, later.frames | own_line);
  return is_progress || !has_work(calls_between(reading.stop.us, longer.stop.us, records));
}

// `reader` is the site that asked for the time between two events.
void ProcessTrace::add_reading(Reading reading, std::uint32_t reader) {
  // If one line of Python records both events and reads them, a library did that.
  const bool is_one_call =
      reading.is_events && reading.start.site == reader && reading.stop.site == reader;
  if (reading.start.site == 0) reading.start.site = reader;
  if (reading.stop.site == 0) reading.stop.site = reader;
  if (reading.obstacle == nullptr && reading.start.call <= forgotten_call_) {
    reading.obstacle = "it contains too many calls to keep in memory";
  }
  if (is_one_call || reading.start.site == 0 || !sites[reading.start.site].library.empty()) {
    return add_library_reading(reading);
  }
  records.timing_threads.set(reading.start.thread);
  if (reading.value_us < 0 && reader != 0) reading.start.site = reading.stop.site = reader;
  reading.is_python = sites[reading.start.site].is_python;
  if (const auto region = region_of(reading)) readings_.emplace_back(reading, *region);
  if (readings_.size() == max_readings) break_down_readings();
}

void ProcessTrace::add_library_reading(const Reading& reading) {
  const Site& site = sites[reading.start.site];
  const bool is_valid = reading.obstacle == nullptr && reading.start.call <= reading.stop.call;
  if (site.is_benchmark()) {
    summary_.benchmarks[locate(site, site).first] = site.library;
    if (is_valid) mark_timed_work(reading, no_region, records);
  } else if (is_valid && reading.is_events) {
    records.overheads.push_back(
        {reading.start.us, reading.start.us + reading.value_us, Overhead::autotuning});
  }
}

std::optional<std::uint16_t> ProcessTrace::region_of(const Reading& reading) {
  const std::pair both(reading.start.site, reading.stop.site);
  if (regions_.contains(both)) return regions_[both];
  // A compiler can copy a loop's body, and several processes can run the same code.
  const Site &start = sites[both.first], &stop = sites[both.second];
  Region region = {
      .location = locate(start, stop),
      .start_key = key_of_start(start, stop),
      .stop_key = key_of(stop),
      .is_events = reading.is_events,
      .is_cpu_time = reading.is_cpu_time,
      .is_guessed = reading.is_guessed,
      .is_in_one_list = !stop.use.object.empty() && stop.use.object == start.use.object};
  std::vector<Region>& all = summary_.regions;
  auto found = std::ranges::find_if(all, [&](const Region& other) {
    return other.start_key == region.start_key && other.stop_key == region.stop_key &&
           other.is_events == region.is_events && other.is_cpu_time == region.is_cpu_time;
  });
  if (found == all.end() && all.size() == max_regions) {
    summary_.gaps.insert("Only the first " + std::to_string(max_regions) +
                         " timed regions were checked.");
    return std::nullopt;
  }
  if (found == all.end()) found = all.insert(found, std::move(region));
  return regions_[both] = static_cast<std::uint16_t>(found - all.begin());
}

void ProcessTrace::break_down_readings() {
  sort_by(records.overheads, &Overhead::start_us);
  for (auto& [reading, number] : readings_) {
    if (steps_left_ == 0) reading.obstacle = "too many timed intervals overlap";
    if (reading.obstacle != nullptr || reading.is_repeated || reading.value_us < 0) continue;
    steps_left_ -= std::min(steps_left_, mark_timed_work(reading, number, records));
  }
  for (auto& [reading, number] : std::exchange(readings_, {})) {
    Region& region = summary_.regions[number];
    region.last_stop_us = reading.stop.us;
    if (reading.is_repeated && sites[reading.stop.site].use.is_only_compared)
      region.is_timer = false;
    if (!region.is_timer) continue;
    Breakdown found = {.interval = {.value_us = reading.value_us}};
    if (reading.obstacle == nullptr && reading.value_us >= 0)
      found = break_down(reading, number, records);
    if (reading.is_repeated) found.interval.is_total = region.is_running_total = true;
    if (found.has_lost_records) reading.obstacle = "the trace lacks some of its kernels";
    if (reading.obstacle == nullptr) {
      add_repeat(region, found, records.work_names);
    } else {
      region.obstacle = reading.obstacle;
      region.unchecked_us.push_back(static_cast<float>(reading.value_us));
    }
  }
}

// Of two reads that follow each other, the first can be one timer's stop and the second the next
// timer's start. The last interval with kernels is taken as a timer, and so on backward.
void keep_timers(std::vector<Region>& regions) {
  const auto work = [](const Interval& one) {
    return one.work_us + one.parts_us[part::unrelated] > 0;
  };
  std::erase_if(regions, [&](const Region& region) {
    const bool is_cpu_timer =
        !region.is_events && region.obstacle.empty() && !region.any_median(work);
    return !region.is_timer || is_cpu_timer ||
           (region.is_guessed && region.any_median(std::mem_fn(&Interval::is_total)));
  });
  std::vector<Region*> guesses;
  for (Region& region : regions) {
    if (region.is_guessed) guesses.push_back(&region);
  }
  std::ranges::sort(guesses, std::greater{}, [&](const Region* one) {
    return std::pair(one->has_kernels(), one->last_stop_us);
  });
  std::set<std::string> starts, stops;
  for (Region* guess : guesses) {
    const bool is_lesser = guesses[0]->has_kernels() && !guess->has_kernels();
    const bool is_lap =
        guess->start_key == guess->stop_key || (guess->is_in_one_list && !is_lesser);
    const bool is_between =
        starts.contains(guess->stop_key) || (is_lesser && stops.contains(guess->start_key));
    guess->is_timer = is_lap || !is_between;
    if (!guess->is_timer) continue;
    starts.insert(guess->start_key);
    stops.insert(guess->stop_key);
  }
  std::erase_if(regions, [](const Region& region) { return !region.is_timer; });
}

}  // namespace doctor
