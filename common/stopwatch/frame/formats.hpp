// Results as JSON and as CSV. docs/result-format.md describes both.
#pragma once

#include <cmath>
#include <functional>
#include <iomanip>
#include <string_view>

#include "../table.hpp"

namespace stopwatch {
namespace detail {

// Names with their encoded values. An empty value does not apply, and JSON leaves it out.
using Fields = std::vector<std::pair<std::string, std::string>>;

inline std::string number(double value) {
  return std::isfinite(value) ? concat(std::setprecision(9), value) : "";
}
inline std::string count(std::uint64_t value) { return value != 0 ? concat(value) : ""; }
inline std::string boolean(bool value) { return value ? "true" : "false"; }

template <class Items, class Encode>
std::string join(const Items& items, const std::string& separator, const Encode& encode) {
  std::string text;
  for (const auto& item : items) text += separator + encode(item);
  return text.erase(0, separator.size());
}

inline std::string json_text(const std::string& text) {
  return text.empty() ? "" : json_string(text);
}

inline std::string json_object(Fields fields, const std::string& separator = ", ") {
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return "{" +
         join(fields, separator,
              [](const auto& f) { return json_string(f.first) + ": " + f.second; }) +
         "}";
}

// A spreadsheet would run text that starts like a formula; an apostrophe keeps it text.
inline std::string csv_text(const std::string& text) {
  if (text.empty()) return "";
  const bool formula = std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
  return concat(std::quoted(formula ? "'" + text : text, '"', '"'));
}

inline Fields fields_of(const Table& table, const Row& row,
                        std::string (*text)(const std::string&)) {
  return {{"table", text(table.title)},
          {"name", text(row.name)},
          {"size", text(row.size)},
          {"cache", text(cache_text(row))},
          {"samples", count(row.time.samples)},
          {"median_us", number(row.time.median_us)},
          {"spread_percent", number(row.time.spread_percent)},
          {"min_us", number(row.time.min_us)},
          {"mean_us", number(row.time.mean_us)},
          {"floor_us", number(row.floor_us)},
          {"clock_mhz", number(row.clock_mhz)},
          {"bytes", count(row.work.bytes())},
          {"gbps", number(row.gbps())},
          {"operations", count(row.work.operations)},
          {"gflops", number(row.gflops())},
          {"correct", row.correct ? boolean(*row.correct) : ""},
          {"fault", text(row.fault)},
          {"note", text(row.note)}};
}

inline std::string json_row(const Table& table, const Row& row) {
  Fields details;
  for (const auto& [heading, value] : row.details) details.emplace_back(heading, number(value));
  Fields fields = fields_of(table, row, json_text);
  fields.emplace_back("details", details.empty() ? "" : json_object(details));
  fields.emplace_back("warnings", "[" + join(row.warnings, ", ", json_string) + "]");
  return json_object(fields);
}

inline std::string json_claim(const Claim& claim) {
  return json_object({{"text", json_string(claim.text)},
                      {"held", boolean(claim.held)},
                      {"evidence", json_string(claim.evidence)},
                      {"reason", claim.held ? "" : json_text(claim.otherwise)}});
}

inline std::string json_device(const Device& device) {
  return json_object({{"name", json_string(device.name)},
                      {"peak_gbps", number(device.peak_gbps)},
                      {"l2_bytes", count(device.l2_bytes)},
                      {"multiprocessors", count(device.multiprocessors)}});
}

}  // namespace detail

inline std::string to_json(const Results& results) {
  using namespace detail;
  std::vector<std::string> rows;
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) rows.push_back(json_row(table, row));
  }
  const auto list = [](const auto& items, const auto& encode) {
    return concat(items.empty() ? "[" : "[\n  ", join(items, ",\n  ", encode), "]");
  };
  const Fields build = {{"cuda", json_string(results.cuda_version)},
                        {"debug", boolean(results.debug_build)}};
  return json_object({{"format", "1"},
                      {"lesson", json_string(results.lesson)},
                      {"device", results.device ? json_device(*results.device) : "null"},
                      {"no_gpu_cause", json_text(results.no_gpu_cause)},
                      {"build", json_object(build)},
                      {"rows", list(rows, std::identity{})},
                      {"claims", list(results.claims, json_claim)},
                      {"skipped", list(results.skipped, json_string)}},
                     ",\n ") +
         '\n';
}

inline std::string to_csv(const Results& results) {
  using namespace detail;
  const auto line = [&](const Table& table, const Row& row, auto part) {
    const auto detail = [](const auto& one) { return one.first + "=" + number(one.second); };
    Fields fields = fields_of(table, row, csv_text);
    fields.insert(fields.begin(),
                  {{"lesson", csv_text(results.lesson)},
                   {"device", results.device ? csv_text(results.device->name) : ""}});
    fields.emplace_back("details", csv_text(join(row.details, "; ", detail)));
    fields.emplace_back("warnings", csv_text(join(row.warnings, " ", std::identity{})));
    return join(fields, ",", std::mem_fn(part)) + '\n';
  };
  std::string text = line({}, {}, &Fields::value_type::first);
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) text += line(table, row, &Fields::value_type::second);
  }
  return text;
}

}  // namespace stopwatch
