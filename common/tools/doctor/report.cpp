#include "report.hpp"

#include <iomanip>
#include <numeric>
#include <ranges>

namespace doctor {
namespace {

using stopwatch::concat, stopwatch::time_text, stopwatch::wrap;

std::string counted(std::size_t count, const char* thing) {
  return concat(count, " ", thing, count == 1 ? "" : "s");
}

std::string finding_text(const Finding& finding) {
  return concat(
      finding.verdict, " [", finding.id, "]\n",
      wrap(concat(finding.advice, " See lesson ", finding.lesson.substr(0, 2), "."), "  "));
}

std::string correct_text(const Region& region, const Diagnosis& diagnosis) {
  double total_us = 0;
  for (const auto& [work, repeats] : region.by_work) {
    total_us = std::accumulate(repeats.values_us.begin(), repeats.values_us.end(), total_us);
  }
  const std::size_t count = region.count();
  const Repeats& usual = region.usual();
  const Interval median = usual.median();
  std::string text = concat(diagnosis.place_of(region), " read ", time_text(total_us));
  if (count > 1) text += concat(" in total, in ", count, " repeats");
  if (region.is_running_total) return text + ", as a running total.\n";
  if (median.is_total) return text + ", around other timers.\n";
  if (count >= 2 * usual.values_us.size())
    return concat(text, " of ", region.by_work.size(), " kinds of work.\n");
  if (count > 1 && median.kernels != 1) text += concat(" of ", time_text(median.value_us));
  if (median.kernels > 0 && count * median.kernels > 1) {
    text += concat(": ", time_text(median.value_us / median.kernels), " per launch");
  }
  const std::string contents = diagnosis.contents_of(usual);
  return concat(text, " (", contents.size() <= 70 ? contents : counted(median.kernels, "kernel"),
                ").\n");
}

std::string column(const std::string& text, int width = 10) {
  return concat(std::setw(width), text);
}

std::string region_tables(const Diagnosis& diagnosis) {
  std::string text;
  for (const Region& region : diagnosis.summary.regions) {
    for (const auto& [work, repeats] : region.by_work) {
      const Interval median = repeats.median();
      const auto [least, most] = std::ranges::minmax(repeats.values_us);
      text += concat("\n", diagnosis.place_of(region), " read ", time_text(median.value_us),
                     " for ", diagnosis.contents_of(repeats), ".\n");
      if (repeats.values_us.size() > 1) {
        text += concat("  That is the median of ", repeats.values_us.size(), " repeats, from ",
                       time_text(least), " to ", time_text(most), ".\n");
      }
      for (const part::Name& name : part::names) {
        const double us = median.parts_us[name.part];
        if (us >= 0.05) text += concat(column(time_text(us)), "  ", name.text, "\n");
      }
    }
  }
  return text;
}

std::string run_tables(const Diagnosis& diagnosis) {
  const Summary& summary = diagnosis.summary;
  std::string text = "\nThe whole run\n";
  if (summary.contexts > 0) {
    const std::string sum = concat(", as the sum of ", summary.contexts, " contexts");
    text += concat("  Creating the CUDA context took ", time_text(summary.context_us),
                   summary.contexts > 1 ? sum : "", ".\n");
  }
  if (!summary.kernels.empty()) {
    text +=
        "                 on the GPU     until the call returned\n"
        "  launches     first     later       first     later  kernel\n";
  }
  const auto later = [](const auto& us) {
    return us.count() > 0 ? time_text(median_of(us.kept())) : "-";
  };
  for (const auto& [name, kernel] : longest_first(summary)) {
    text += concat(column(concat(kernel->launches)), column(time_text(kernel->first_us)),
                   column(later(kernel->later_us)), column(time_text(kernel->first_call_us), 12),
                   column(later(kernel->later_call_us)), "  ", diagnosis.names.at(name), "\n");
  }
  if (!summary.transfers.empty()) text += " transfers     bytes      time        GB/s\n";
  for (const auto& [name, transfers] : summary.transfers) {
    const double gbps = static_cast<double>(transfers.bytes) / transfers.total_us / 1e3;
    text += concat(column(concat(transfers.count)), column(stopwatch::bytes_text(transfers.bytes)),
                   column(time_text(transfers.total_us)), column(stopwatch::fixed(gbps, 1), 12),
                   "  ", name, "\n");
  }
  return text;
}

// It says "No findings" only of what was checked.
std::string last_line(const Diagnosis& diagnosis) {
  const Summary& summary = diagnosis.summary;
  const auto checked = std::ranges::count_if(
      summary.regions, [](const Region& one) { return !one.by_work.empty(); });
  const std::string regions = counted(checked, "timed region");
  if (!diagnosis.findings.empty()) {
    return concat(counted(diagnosis.findings.size(), "finding"),
                  checked > 0 ? " in " + regions : "", ".\n");
  }
  if (!diagnosis.unchecked.empty())
    return checked > 0 ? "The check is incomplete.\n" : "Nothing was checked.\n";
  return checked > 0 ? concat("No findings in ", regions, ".\n")
                     : "The program has no timer of its own to check.\n";
}

}  // namespace

std::vector<std::pair<std::string, const Kernel*>> longest_first(const Summary& summary) {
  std::vector<std::pair<std::string, const Kernel*>> sorted;
  sorted.reserve(summary.kernels.size());
  for (const auto& [name, kernel] : summary.kernels) sorted.emplace_back(name, &kernel);
  std::ranges::sort(sorted, std::greater{}, [](const auto& one) { return one.second->total_us; });
  return sorted;
}

std::string report_text(const Diagnosis& diagnosis, bool with_tables) {
  const Summary& summary = diagnosis.summary;
  std::string text =
      concat("\nTiming doctor", summary.device ? ", on " + summary.device->name : "",
             summary.processes > 1 ? concat(", ", summary.processes, " processes") : "", "\n");
  const auto add = [&](const auto& items, std::size_t most, const char* kind, const auto& text_of) {
    const std::size_t shown = with_tables ? items.size() : std::min(most, items.size());
    for (const auto& item : items | std::views::take(shown)) text += text_of(item);
    if (shown < items.size())
      text += concat("--tables shows ", items.size() - shown, " more ", kind, ".\n");
  };
  add(diagnosis.findings, 10, "findings", finding_text);
  add(diagnosis.unchecked, 4, "of these",
      [](const std::string& one) { return wrap(one, "Not checked: "); });
  add(diagnosis.correct, 8, "correct regions",
      [&](const Region* one) { return "OK: " + correct_text(*one, diagnosis); });
  add(summary.benchmarks, 3, "of these", [](const auto& one) {
    const std::string place = one.first.empty() ? "The program" : one.first;
    return concat("Trusted: ", place, " times with ", one.second, ".\n");
  });
  add(diagnosis.notes, 5, "notes", [](const std::string& one) { return wrap(one, "Note: "); });
  return text + last_line(diagnosis) +
         (with_tables ? region_tables(diagnosis) + run_tables(diagnosis) : "");
}

}  // namespace doctor
