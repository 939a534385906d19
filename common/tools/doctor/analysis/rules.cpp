// Decides which mistakes a region has.
#include <ranges>

#include "findings.hpp"

namespace doctor {
namespace {

constexpr std::size_t enough_repeats = 5;  // A median of these ignores the first.
constexpr double tracing_us = 3;           // What tracing may add to one CUDA call.

// True if the slow first repeats are few, or if the program times the same work again from another
// line with the same timer. Then they are its warm-up.
bool first_use_is_ignored(const Region& region, std::size_t work, const Summary& summary) {
  const std::size_t most_repeats = region.usual().values_us.size();
  std::size_t first_uses = 0;
  for (const auto& [hash, repeats] : region.by_work) {
    first_uses += std::min<std::size_t>(repeats.first_uses, summary.processes);
  }
  if (region.location.is_timeit && most_repeats > 1) return true;  // Its users take the minimum.
  if (most_repeats >= enough_repeats && first_uses * enough_repeats <= region.count()) return true;
  return std::ranges::any_of(summary.regions, [&](const Region& other) {
    return other.location.range == region.location.range &&
           other.last_stop_us > region.last_stop_us && other.by_work.contains(work) &&
           other.by_work.at(work).first_uses == 0;
  });
}

// Finds the mistakes in the repeats of one kind of work.
class Rules {
 public:
  Rules(const Region& region, std::size_t work, const Summary& summary)
      : region_(region),
        repeats_(region.by_work.at(work)),
        summary_(summary),
        median_(repeats_.median()) {
    if (median_.value_us < 0) {
      add("failed-call", median_, -median_.value_us);
      return;
    }
    wrong_ends();
    cpu_clock();
    if (median_.is_total) return;  // It may contain anything on purpose.
    if (repeats_.first_uses > 0 && !first_use_is_ignored(region, work, summary)) first_use();
    extra_parts();
    if (median_.debug_us >= 0.1 * median_.work_us && median_.debug_us > 10) {
      add("debug-build", median_, median_.debug_us);
    }
    if (found.empty()) little_work();
  }

  std::vector<Mistake> found;

 private:
  void add(const char* id, const Interval& interval, double us) {
    found.push_back({id, interval, &repeats_, us});
  }
  bool add_part(const char* id, const Interval& interval, double us, double least_us) {
    // A slow first launch must not hide the mistakes that remain after a warm-up.
    const double usual_us = interval.untraced_us() - interval.first_use_us();
    if (us < least_us || us < 0.1 * usual_us) return false;
    add(id, interval, us);
    return true;
  }

  // The work was not between the two ends of the interval.
  void wrong_ends() {
    const Interval& one = median_;
    // In a loop, each repeat can wait for as much of the last one as it leaves to the next.
    const bool is_steady = repeats_.values_us.size() >= enough_repeats && one.missed_us > 0 &&
                           one.carried_us >= 0.8 * one.missed_us;
    if (is_steady) return;
    const double usual_us = one.untraced_us() - one.first_use_us() - one.parts_us[part::startup];
    const bool may_stop_early = one.is_launch_or_wait || (one.is_total && one.has_events_inside);
    if (one.missed_us >= std::max(5.0, 0.05 * usual_us) && !may_stop_early) {
      add(region_.is_events ? "other-stream" : "no-sync", one, one.missed_us);
    }
    const bool is_wait = one.is_launch_or_wait && one.work_us == 0;
    if (region_.is_events || is_wait || (one.is_total && !region_.is_running_total)) return;
    if (add_part("earlier-work", one, one.parts_us[part::unrelated], 20)) return;
    const Interval& first = repeats_.first;
    if (region_.count() < enough_repeats)
      add_part("earlier-work", first, first.parts_us[part::unrelated], 20);
  }

  void cpu_clock() {
    const double difference_us = std::abs(median_.value_us - median_.real_us);
    const double least_us =
        median_.value_us < median_.real_us ? 100 : 5000;  // The tracer needs CPU time too.
    if (difference_us >= least_us && difference_us >= 0.2 * median_.real_us) {
      add("cpu-clock", median_, difference_us);
    }
  }

  void first_use() {
    const Interval& first = repeats_.first_use;
    if (first.kernels == 0) return;
    if (add_part("startup", first, first.parts_us[part::startup], 5)) return;
    add_part("first-launch", first, first.first_use_us(), 5);
  }

  void extra_parts() {
    const Interval& one = median_;
    const auto& us = one.parts_us;
    // A library's first use allocates, copies and runs host code too. A warm-up removes all that.
    if (one.loads_a_library || us[part::startup] > 0 || us[part::autotuning] > 0) return;
    if (one.kernels > 0 && add_part("repeated-setup", one, us[part::setup], 20)) return;
    if (one.kernels > 0) add_part("allocation", one, us[part::allocation], 20);
    const bool means_kernels = one.kernels > 0 && !one.overlaps_transfers;
    if (!means_kernels ||
        !add_part("transfer", one, us[part::transfers] + us[part::page_faults], 5)) {
      add_part("page-faults", one, us[part::page_faults], 300);
    }
    // The operating system can pause the host briefly, and a framework needs time for each call.
    const double least_us =
        std::max(region_.location.is_python ? 1000 : 300.0, 0.2 * one.untraced_us());
    if (one.missed_us < 0.5 * one.real_us) add_part("host-gap", one, us[part::host], least_us);
  }

  // Tracing makes the value longer, so these rules look at the work's own duration.
  void little_work() {
    constexpr double launch_us = 5, shortest_work_us = 7.5;
    const Interval& one = median_;
    const double idle_us = one.parts_us[part::idle] - tracing_us * (one.calls + 2);
    if (one.work_us == 0 && one.parts_us[part::host] == 0 && region_.is_events) {
      const bool misses_all =
          !summary_.kernels.empty() && std::ranges::none_of(summary_.regions, &Region::has_kernels);
      if (misses_all && one.real_us < 100 && summary_.failures.empty())
        add("too-short", one, one.real_us);
    } else if (one.kernels == 0 || one.missed_us > 0 || one.kernels > one.launches) {
      return;
    } else if (summary_.blocks_launches && one.launches > 1 &&
               matters(one.parts_us[part::idle], 20, one)) {
      add("launch-blocking", one, one.parts_us[part::idle]);
    } else if (one.launches == 1 && one.work_us < shortest_work_us) {
      add("too-short", one, one.real_us - one.work_us);
    } else if (idle_us > one.work_us ||
               (one.launches > 1 && one.work_us < launch_us * one.launches)) {
      add("launch-bound", one, one.real_us - one.work_us);
    }
  }

  const Region& region_;
  const Repeats& repeats_;
  const Summary& summary_;
  Interval median_;
};

}  // namespace

// A region can time many kinds of work, as in a sweep over sizes. Each mistake is shown for its
// worst case. But rare work is left out, and it is no mistake if only the smallest sizes are short.
std::vector<Mistake> mistakes_of(const Region& region, const Summary& summary) {
  if (region.by_work.empty()) return {};
  const std::size_t most_repeats = region.usual().values_us.size();
  std::size_t judged = 0;
  std::map<std::string, std::vector<Mistake>> by_id;
  for (const auto& [work, repeats] : region.by_work) {
    const std::size_t count = repeats.values_us.size();
    if (count < enough_repeats && count * enough_repeats <= most_repeats) continue;
    ++judged;
    for (const Mistake& mistake : Rules(region, work, summary).found)
      by_id[mistake.id].push_back(mistake);
  }
  std::vector<Mistake> worst;
  for (const auto& [id, all] : by_id) {
    if ((id == "too-short" || id == "launch-bound") && 2 * all.size() <= judged) continue;
    worst.push_back(std::ranges::max(all, {}, &Mistake::us));
  }
  return worst;
}

}  // namespace doctor
