#include <numeric>

#include "report.hpp"

namespace doctor {
namespace {

using stopwatch::concat, stopwatch::json_string, stopwatch::Table;

// Its median is the report's.
stopwatch::Summary statistics(const std::vector<float>& us, std::size_t count) {
  stopwatch::Summary time = stopwatch::summarise({us.begin(), us.end()});
  time.samples = count;
  time.median_us = median_of(us);
  return time;
}

// stopwatch-compare matches these rows by their names. So a name has the work, and not the lines.
Table regions_table(const Diagnosis& diagnosis) {
  Table table = {.title = "Timed regions", .id = "pairs"};
  const auto add = [&](const Region& region, const std::string& name,
                       const std::vector<float>& us) -> stopwatch::Row& {
    stopwatch::Row& row = table.add(name, statistics(us, us.size()));
    row.id = concat("pair-", table.rows.size());
    row.note = region.location.range;
    return row.with("total_us", std::accumulate(us.begin(), us.end(), 0.0));
  };
  for (const Region& region : diagnosis.summary.regions) {
    for (const auto& [work, repeats] : region.by_work) {
      const Interval median = repeats.median();
      stopwatch::Row& row = add(region, diagnosis.contents_of(repeats), repeats.values_us);
      row.with("launches", median.kernels).with("work_us", median.work_us);
      for (const part::Name& name : part::names)
        row.with(concat(name.id, "_us"), median.parts_us[name.part]);
      row.with("unknown_us", 0);
    }
    if (region.unchecked_us.empty()) continue;
    add(region, "unknown work", region.unchecked_us)
        .with("unknown_us", median_of(region.unchecked_us));
  }
  return table;
}

Table kernels_table(const Summary& summary) {
  Table table = {.title = "Kernels", .id = "kernels"};
  for (const auto& [name, kernel] : longest_first(summary)) {
    const auto& later = kernel->later_us;
    const bool has_later = later.count() > 0;
    table
        .add(name, has_later ? statistics(later.kept(), later.count())
                             : stopwatch::summarise({kernel->first_us}))
        .with("launches", static_cast<double>(kernel->launches))
        .with("first_us", kernel->first_us)
        .with("first_call_us", kernel->first_call_us)
        .with("later_call_us",
              has_later ? median_of(kernel->later_call_us.kept()) : stopwatch::no_figure);
  }
  return table;
}

std::string finding_json(const Finding& finding) {
  return concat(R"({"id": )", json_string(finding.id),
                finding.location.empty() ? "" : R"(, "location": )" + json_string(finding.location),
                R"(, "text": )", json_string(finding.verdict + " " + finding.advice),
                R"(, "lesson": )", json_string(finding.lesson), "}");
}

}  // namespace

void add_to_result_file(const Diagnosis& diagnosis, stopwatch::RunOutput& output) {
  const Summary& summary = diagnosis.summary;
  Table transfers = {.title = "Transfers", .id = "transfers"};
  for (const auto& [name, one] : summary.transfers) {
    transfers.add(name, stopwatch::summarise({one.total_us}), {.bytes_read = one.bytes})
        .with("transfers", static_cast<double>(one.count));
  }
  Table startup = {.title = "Startup", .id = "startup"};
  if (summary.contexts > 0)
    startup.add("context creation", stopwatch::summarise({summary.context_us}));
  output.results.tables = {regions_table(diagnosis), kernels_table(summary), transfers, startup};
  output.results.device = summary.device;

  const auto list = [](const auto& items, const auto& to_json) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "\n  " : ",\n  ") + to_json(item);
    return "[" + text + "]";
  };
  output.more_fields = {{"findings", list(diagnosis.findings, finding_json)},
                        {"notes", list(diagnosis.notes, json_string)},
                        {"unchecked", list(diagnosis.unchecked, json_string)}};
}

}  // namespace doctor
