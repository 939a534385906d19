// Decides which two reads of a clock make a timed interval.
#pragma once

#include <optional>
#include <ranges>
#include <utility>

#include "site.hpp"

namespace doctor {

class ClockPairs {
 public:
  explicit ClockPairs(const std::vector<Site>& sites) : sites_(sites) {}

  // `reads` are in the order of time. It leaves the calls of each reading for the caller to fill
  // in.
  std::vector<Reading> pair(const std::vector<ClockRead>& reads, const std::deque<Call>& calls) {
    find_polling(reads, calls);
    find_cpu_timers(reads, calls);
    std::vector<Reading> readings;
    latest_.clear();
    for (const ClockRead& read : reads) {
      if (left_out_.contains(read.site)) continue;
      const ClockUse& use = use_of(read);
      std::vector<Start>& starts = starts_[{read.thread, read.cpu_us >= 0}];
      for (Start* start : starts_for(read, starts)) {
        add(reading_of(*start, read), readings);
        if (use.is_stop) start->stopped_at = read.site;
      }
      if (use.is_stop && use.stored_in.empty()) continue;
      std::erase_if(starts, [&](const Start& start) { return start.read.site == read.site; });
      if (starts.size() == max_starts) starts.erase(starts.begin() + max_starts / 2);
      starts.push_back({read});
    }
    return readings;
  }

 private:
  static constexpr std::size_t max_starts = 200;

  // The latest read at one site.
  struct Start {
    ClockRead read;
    std::uint32_t stopped_at = 0;  // A site. A guess does not count.
  };

  [[nodiscard]] const ClockUse& use_of(const ClockRead& read) const {
    return sites_[read.site].use;
  }
  [[nodiscard]] bool has_lines(const ClockRead& read) const {
    return !sites_[read.site].frames[0].file.empty();
  }
  static bool is_unknown(const ClockUse& use) { return !use.is_start && !use.is_stop; }

  static std::deque<Call>::const_iterator next_call(const ClockRead& read,
                                                    const std::deque<Call>& calls) {
    return std::ranges::lower_bound(calls, read.us, {}, &Call::start_us);
  }

  // Without the source, a loop that waits for a deadline shows as one site that is read again and
  // again. The read just before it set the deadline.
  void find_polling(const std::vector<ClockRead>& reads, const std::deque<Call>& calls) {
    std::map<std::uint8_t, std::pair<ClockRead, ClockRead>> last_two;
    for (const ClockRead& read : reads) {
      auto& [before, last] = last_two[read.thread];
      if (read.site == last.site && is_unknown(use_of(read)) && !has_lines(read)) {
        left_out_.insert(read.site);
        if (is_unknown(use_of(before)) && next_call(before, calls) == next_call(last, calls)) {
          left_out_.insert(before.site);
        }
      }
      before = std::exchange(last, read);
    }
  }

  // Without the source, a timer of CPU work that runs while the GPU works would look like one
  // timer's stop and another's start. But those would follow each other quickly.
  void find_cpu_timers(std::vector<ClockRead> reads, const std::deque<Call>& calls) {
    constexpr double cpu_work_us = 500;
    std::erase_if(reads, [&](const ClockRead& read) { return left_out_.contains(read.site); });
    for (std::size_t i = 1; i + 2 < reads.size(); ++i) {
      const ClockRead &start = reads[i], &stop = reads[i + 1];
      if (!is_unknown(use_of(start)) || !is_unknown(use_of(stop)) ||
          stop.us < start.us + cpu_work_us)
        continue;
      const auto next = next_call(start, calls);
      if (next == calls.begin() || next == calls.end() || next != next_call(stop, calls)) continue;
      if (next[-1].kind == CallKind::launch && next->can_wait())
        left_out_.insert({start.site, stop.site});
    }
  }

  // True if both reads were stored or used by the same call of a function.
  [[nodiscard]] bool have_one_scope(const ClockRead& a, const ClockRead& b) const {
    const auto first = sites_[a.site].frames | std::views::drop(use_of(a).frame);
    const auto second = sites_[b.site].frames | std::views::drop(use_of(b).frame);
    return !first.empty() && !second.empty() && first[0].function == second[0].function &&
           std::ranges::equal(first | std::views::drop(1), second | std::views::drop(1));
  }

  // Several timers can use the same name. The best is the latest of the same scope, and then the
  // latest that has not been stopped.
  Start* start_named(const std::string& name, const ClockRead& stop,
                     std::vector<Start>& starts) const {
    Start* best = nullptr;
    int best_rank = 0;
    for (Start& start : starts) {
      if (!contains(use_of(start.read).stored_in, {name})) continue;
      const std::string &object = use_of(start.read).object, &stopped = use_of(stop).object;
      if (!object.empty() && !stopped.empty() && object != stopped) continue;
      const int rank = have_one_scope(start.read, stop) ? 2 : start.stopped_at == 0 ? 1 : 0;
      if (rank < best_rank) continue;
      best = &start;
      best_rank = rank;
    }
    return best;
  }

  std::set<Start*> starts_for(const ClockRead& read, std::vector<Start>& starts) const {
    const ClockUse& use = use_of(read);
    std::set<Start*> found;
    for (Fields names(use.minus); !names.empty();) {
      const std::string name(names.word());
      if (Start* start = start_named(" " + name + " ", read, starts)) found.insert(start);
    }
    if (!found.empty() || starts.empty() || use.is_start) return found;
    const auto is_running = [&](const Start& start) {
      return start.stopped_at == 0 && !use_of(start.read).is_stop;
    };
    if (!use.is_stop) return is_running(starts.back()) ? std::set{&starts.back()} : found;
    for (Start& start : starts | std::views::reverse) {
      if (is_running(start)) return {&start};
    }
    return found;
  }

  // Of a running total, only the last value counts.
  void add(const Reading& reading, std::vector<Reading>& readings) {
    const std::tuple key(reading.start.thread, reading.start.site, reading.stop.site);
    const auto [latest, is_new] = latest_.try_emplace(key, 0);
    if (!is_new && readings[latest->second].start.us == reading.start.us) {
      readings[latest->second] = reading;
      readings[latest->second].is_repeated = true;
    } else {
      latest->second = readings.size();
      readings.push_back(reading);
    }
  }

  [[nodiscard]] Reading reading_of(const Start& start, const ClockRead& stop) const {
    const ClockRead& first = start.read;
    return {.start = {.us = first.us, .site = first.site, .thread = first.thread},
            .stop = {.us = stop.us, .site = stop.site, .thread = stop.thread},
            .value_us = stop.cpu_us >= 0 ? stop.cpu_us - first.cpu_us : stop.us - first.us,
            .is_cpu_time = stop.cpu_us >= 0,
            .is_guessed = !use_of(stop).is_stop,
            .is_repeated = start.stopped_at == stop.site};
  }

  const std::vector<Site>& sites_;
  std::set<std::uint32_t> left_out_;
  // For each thread and pair of sites, the position of its latest reading in this batch.
  std::map<std::tuple<std::uint8_t, std::uint32_t, std::uint32_t>, std::size_t> latest_;
  std::map<std::pair<std::uint8_t, bool>, std::vector<Start>>
      starts_;  // By thread and kind of clock.
};

}  // namespace doctor
