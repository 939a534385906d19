// Collects the findings and the notes of a whole run.
#include "findings.hpp"

#include <ranges>

#include "names.hpp"

namespace doctor {
namespace {

using stopwatch::concat, stopwatch::time_text;

std::set<std::string> work_names(const Summary& summary) {
  std::set<std::string> names;
  for (const auto& [name, kernel] : summary.kernels) names.insert(name);
  for (const FailedCall& failure : summary.failures) names.insert(failure.unfinished_kernel);
  for (const Region& region : summary.regions) {
    for (const auto& [work, repeats] : region.by_work) {
      for (const auto& [name, count] : repeats.contents) names.insert(name);
    }
  }
  names.erase("");
  return names;
}

// Keeps the most important finding first. A timer that several lines call gets each finding once.
void add_finding(const Finding& finding, std::vector<Finding>& findings) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.id == finding.id && other.location == finding.location;
  });
  const std::string more = " Other lines that call this timer have the same mistake.";
  if (same == findings.end()) {
    const auto place = std::ranges::upper_bound(findings, finding.importance, std::greater{},
                                                &Finding::importance);
    findings.insert(place, finding);
  } else if (!same->advice.ends_with(more)) {
    same->advice += more;
  }
}

void add_region_notes(const Region& region, Diagnosis& diagnosis) {
  const std::string place = diagnosis.place_of(region);
  std::map<int, std::string> notes;  // At most one of each kind.
  for (const auto& [work, repeats] : region.by_work) {
    const Interval median = repeats.median();
    if (median.is_total && median.missed_us < 5) continue;
    if (repeats.first_uses > 0 && repeats.first_use.kernels > 0 && !median.is_total) {
      notes.emplace(0, concat(place, " read ", time_text(repeats.first_use.value_us),
                              " for a first launch. Leave that repeat out of a mean."));
    }
    const double earlier_us = repeats.first.parts_us[part::unrelated];
    if (!region.is_events && !median.is_total && matters(earlier_us, 20, repeats.first) &&
        !matters(median.parts_us[part::unrelated], 20, median)) {
      notes.emplace(
          0, concat(place, " read ", time_text(repeats.first.value_us),
                    " in its first repeat, which waited for earlier work. Synchronize before it."));
    }
    if (median.missed_us >= 5 && (median.is_launch_or_wait || median.has_events_inside)) {
      notes.emplace(
          1, concat(place, " stops before the GPU work has finished, so it times the host only."));
    }
    if (matters(median.parts_us[part::tracing], 100, median)) {
      notes.emplace(2, concat(place, " includes ", time_text(median.parts_us[part::tracing]),
                              " for tracing. Take your final measurement without the doctor."));
    }
  }
  for (const auto& [kind, note] : notes) diagnosis.notes.push_back(note);
}

void add_kernel_notes(Diagnosis& diagnosis) {
  const Summary& summary = diagnosis.summary;
  std::set<std::string> with_printf;
  bool reuses_data = false;
  for (const Region& region : summary.regions) {
    const bool is_correct = std::ranges::count(diagnosis.correct, &region) > 0;
    for (const auto& [work, repeats] : region.by_work) {
      for (const auto& [name, count] : repeats.contents) {
        const auto kernel = summary.kernels.find(name);
        if (kernel == summary.kernels.end()) continue;
        if (kernel->second.has_printf) with_printf.insert(diagnosis.names.at(name));
        reuses_data = reuses_data || (is_correct && kernel->second.launches > 1);
      }
    }
  }
  for (const std::string& name : with_printf | std::views::take(3)) {
    diagnosis.notes.push_back(
        concat("The kernel ", name, " contains printf, which slows it even if it prints nothing."));
  }
  const std::uint64_t bytes = summary.allocated_bytes / std::max<std::size_t>(summary.processes, 1);
  if (reuses_data && summary.device && bytes >= 64 << 10 && bytes <= summary.device->l2_bytes) {
    diagnosis.notes.push_back(
        concat("All the program's GPU memory, ", stopwatch::bytes_text(bytes),
               ", fits in the L2 cache. So a bandwidth from these times may be the cache's."));
  }
}

void add_wait_notes(Diagnosis& diagnosis) {
  std::vector<std::pair<std::string, Wait>> waits(diagnosis.summary.waits.begin(),
                                                  diagnosis.summary.waits.end());
  std::ranges::sort(waits, std::greater{}, [](const auto& one) { return one.second.total_us; });
  for (const auto& [place, wait] : waits | std::views::take(2)) {
    if (wait.total_us < std::max(1000.0, 0.5 * waits[0].second.total_us)) return;
    const auto& longest =
        *std::ranges::max_element(wait.kernels_us, {}, [](const auto& one) { return one.second; });
    diagnosis.notes.push_back(concat("The host waited ", time_text(wait.total_us), " at ", place,
                                     ", ", wait.kernels_us.size() > 1 ? "mostly " : "", "for ",
                                     diagnosis.names.at(longest.first), "."));
  }
}

}  // namespace

Diagnosis::Diagnosis(Summary whole)
    : summary(std::move(whole)), names(short_names(work_names(summary))) {
  unchecked.assign(summary.gaps.begin(), summary.gaps.end());
  for (const FailedCall& failure : summary.failures) findings.push_back(describe(failure, *this));
  for (const Region& region : summary.regions) {
    const std::vector<Mistake> mistakes = mistakes_of(region, summary);
    for (const Mistake& mistake : mistakes) add_finding(describe(mistake, region, *this), findings);
    if (!region.obstacle.empty()) {
      const std::size_t count = region.unchecked_us.size();
      unchecked.push_back(concat(
          place_of(region), " read ", time_text(median_of(region.unchecked_us)),
          count > 1 ? concat(" in ", count, " repeats") : "", ", but ", region.obstacle, "."));
    }
    if (!mistakes.empty() || region.by_work.empty() || !summary.failures.empty()) continue;
    correct.push_back(&region);
    add_region_notes(region, *this);
  }
  add_kernel_notes(*this);
  add_wait_notes(*this);
  if (std::ranges::any_of(summary.regions,
                          [](const Region& one) { return !one.location.has_lines; })) {
    const bool guesses = std::ranges::any_of(summary.regions, &Region::is_guessed);
    notes.push_back(
        concat("Build with -g, and install addr2line, to get source lines.",
               guesses ? " Without them, the doctor pairs the clock's reads by their order." : ""));
  }
  if (summary.regions.empty() && summary.benchmarks.empty()) {
    unchecked.emplace_back("The program has no timer of GPU work that the doctor can check.");
  }
}

std::string Diagnosis::place_of(const Region& region) const {
  const Location& at = region.location;
  auto telling = at.callers.end();  // The innermost caller that another region does not share.
  for (const Region& other : summary.regions) {
    if (other.location.range != at.range) continue;
    telling = std::min(telling, std::ranges::mismatch(at.callers, other.location.callers).in1);
  }
  return telling == at.callers.end() ? at.range : concat(at.range, " (from ", *telling, ")");
}

std::string Diagnosis::contents_of(const Repeats& repeats) const {
  constexpr std::size_t shown = 3;
  std::string text;
  for (const auto& [name, count] : repeats.contents | std::views::take(shown)) {
    text += concat(text.empty() ? "" : ", ", count > 1 ? concat(count, " x ") : "", names.at(name));
  }
  if (repeats.contents.size() > shown)
    text += concat(" and ", repeats.contents.size() - shown, " more");
  return text.empty() ? "no GPU work" : text;
}

}  // namespace doctor
