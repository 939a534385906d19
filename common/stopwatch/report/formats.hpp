// Writes results as JSON and as CSV. docs/result-format.md describes both formats.
#pragma once

#include <cmath>
#include <functional>
#include <iomanip>
#include <map>
#include <set>
#include <string_view>

#include "stopwatch/report/table.hpp"

namespace stopwatch {
namespace detail {

// A table, a row or a claim: its id, which may be empty, and its title, name or text.
struct Named {
  std::string* id;
  std::string words;
  bool is_derived = id->empty();
};

// If different words give the same id, each id gets its own words too: "a/b" and "a*b" become
// "a-b[a/b]" and "a-b[a*b]". A number would depend on their order.
inline void derive_ids(const std::vector<Named>& scope) {
  std::map<std::string, std::set<std::string>> words_of;
  for (const Named& one : scope) words_of[id_or_words(*one.id, one.words)].insert(one.words);
  for (const Named& one : scope) {
    *one.id = id_or_words(*one.id, one.words);
    const bool collides = words_of[*one.id].size() > 1 && one.words != *one.id;
    if (collides && one.is_derived) *one.id += concat("[", one.words, "]");
  }
}

// The second "tuned" of a table becomes "tuned#2".
inline void number_repeated_ids(const std::vector<Named>& scope) {
  std::map<std::string, int> uses;
  for (const Named& one : scope) {
    const int use = ++uses[*one.id];
    if (use > 1) *one.id += concat("#", use);
  }
}

// Gives the tables, rows and claims of a result file their ids.
inline Results with_ids(Results results) {
  std::vector<Named> tables, claims;
  for (Table& table : results.tables) tables.push_back({&table.id, table.title});
  derive_ids(tables);

  std::map<std::string, std::vector<Named>> rows_of;  // Tables with the same id are one scope.
  for (Table& table : results.tables) {
    const bool is_sweep = !table.axes.empty();  // A sweep has already derived the ids of its rows.
    for (Row& row : table.rows) {
      rows_of[table.id].push_back({&row.id, row.name, row.id.empty() || is_sweep});
    }
  }
  for (const auto& [table_id, rows] : rows_of) {
    derive_ids(rows);
    number_repeated_ids(rows);
  }

  for (Claim& claim : results.claims) claims.push_back({&claim.id, claim.text});
  derive_ids(claims);
  number_repeated_ids(claims);
  return results;
}

// Field names with their encoded values. JSON omits a field whose value is empty.
using Fields = std::vector<std::pair<std::string, std::string>>;
using Encode = std::string (*)(const std::string&);

inline std::string number(double value) {
  return std::isfinite(value) ? concat(std::setprecision(9), value) : "";
}
inline std::string count(std::uint64_t value) { return value != 0 ? concat(value) : ""; }
inline std::string boolean(bool value) { return value ? "true" : "false"; }

template <class Items, class ToText>
std::string join(const Items& items, const std::string& separator, const ToText& encode) {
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

// A spreadsheet evaluates text that starts like a formula. A leading apostrophe prevents that.
inline std::string csv_text(const std::string& text) {
  if (text.empty()) return "";
  const bool formula = std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
  std::string cell = formula ? "'" : "";
  for (const char c : valid_utf8(text)) {
    cell += c == '\0' ? "\\x00" : std::string(1, c);  // Some CSV readers stop at a zero byte.
  }
  return concat(std::quoted(cell, '"', '"'));
}

inline Fields ids_of(const Table& table, const Row& row, Encode text) {
  return {{"table_id", text(table.id)}, {"id", text(row.id)}};
}

inline Fields fields_of(const Table& table, const Row& row, Encode text) {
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

// These came after the first release, so they are the last columns of the CSV file.
inline Fields method_of(const Row& row, Encode text) {
  return {{"mode", text(mode_text(row))},
          {"sustained_seconds", row.sustained_seconds > 0 ? number(row.sustained_seconds) : ""},
          {"timer", text(timer_text(row))},
          {"shared_gpu", row.gpu.is_shared ? "true" : ""},
          {"throttling", text(row.gpu.throttling)},
          {"failed", row.failed ? "true" : ""}};
}

inline std::string json_cause(const SlowCause& cause) {
  return json_object({{"id", json_string(cause.id)},
                      {"text", json_string(cause.text)},
                      {"lesson", json_string(cause.lesson)}});
}

inline std::string json_row(const Table& table, const Row& row) {
  Fields details;
  for (const auto& [heading, value] : row.details) details.emplace_back(heading, number(value));
  Fields fields = fields_of(table, row, json_text);
  const Fields ids = ids_of(table, row, json_text);
  fields.insert(fields.begin(), ids.begin(), ids.end());
  for (const auto& field : method_of(row, json_text)) fields.push_back(field);
  fields.emplace_back("details", details.empty() ? "" : json_object(details));
  if (!table.axes.empty())
    fields.emplace_back("axes", "[" + join(table.axes, ", ", json_string) + "]");
  if (!row.causes.empty())
    fields.emplace_back("causes", "[" + join(row.causes, ", ", json_cause) + "]");
  fields.emplace_back("warnings", "[" + join(row.warnings, ", ", json_string) + "]");
  fields.emplace_back("impossible", row.impossible ? "true" : "");
  return json_object(fields);
}

inline std::string json_claim(const Claim& claim) {
  return json_object({{"id", json_string(claim.id)},
                      {"text", json_string(claim.text)},
                      {"held", boolean(claim.held)},
                      {"evidence", json_string(claim.evidence)},
                      {"applies", claim.applies() ? "" : boolean(false)},
                      {"reason", json_text(claim.reason())}});
}

inline std::string json_device(const Device& device) {
  return json_object({{"name", json_string(device.name)},
                      {"peak_gbps", number(device.peak_gbps)},
                      {"l2_bytes", count(device.l2_bytes)},
                      {"multiprocessors", count(device.multiprocessors)}});
}

inline std::string json_driver(const Device& device) {
  const std::string cuda = device.driver_cuda > 0 ? version_text(device.driver_cuda) : "";
  return json_object({{"version", json_text(device.driver)}, {"cuda", json_text(cuda)}});
}

// Summarizes the conditions of all rows. It is empty if measure() timed none of them.
inline std::string json_conditions(const Results& results) {
  bool is_known = false, is_shared = false;
  std::set<std::string> throttling;
  std::size_t persisting_bytes = 0;
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) {
      is_known = is_known || row.timer;
      is_shared = is_shared || row.gpu.is_shared;
      if (!row.gpu.throttling.empty()) throttling.insert(row.gpu.throttling);
      persisting_bytes = std::max(persisting_bytes, row.gpu.persisting_l2_bytes);
    }
  }
  if (!is_known) return "";
  return json_object({{"shared_gpu", boolean(is_shared)},
                      {"throttling", "[" + join(throttling, ", ", json_string) + "]"},
                      {"persisting_l2_bytes", concat(persisting_bytes)}});
}

}  // namespace detail

// Only the timing doctor has `more_fields`.
inline std::string to_json(const Results& run, const detail::Fields& more_fields = {}) {
  using namespace detail;
  const Results results = with_ids(run);
  std::vector<std::string> rows, claims;
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) rows.push_back(json_row(table, row));
  }
  for (const Claim& claim : results.claims) claims.push_back(json_claim(claim));
  const auto list = [](const auto& items, const auto& encode) {
    return concat(items.empty() ? "[" : "[\n  ", join(items, ",\n  ", encode), "]");
  };
  const Fields build = {{"cuda", json_string(results.cuda_version)},
                        {"debug", boolean(results.debug_build)}};
  Fields fields = {{"format", "1"},
                   {"lesson", json_string(results.lesson)},
                   {"device", results.device ? json_device(*results.device) : "null"},
                   {"no_gpu_cause", json_text(results.no_gpu_cause)},
                   {"build", json_object(build)},
                   {"driver", results.device ? json_driver(*results.device) : ""},
                   {"date", json_text(results.date)},
                   {"conditions", json_conditions(results)},
                   {"error", json_text(results.error)},
                   {"rows", list(rows, std::identity{})},
                   {"claims", list(claims, std::identity{})}};
  fields.insert(fields.end(), more_fields.begin(), more_fields.end());
  fields.emplace_back("skipped", list(results.skipped, json_string));
  return json_object(fields, ",\n ") + '\n';
}

inline std::string to_csv(const Results& run) {
  using namespace detail;
  const Results results = with_ids(run);
  const auto line = [&](const Table& table, const Row& row, auto part) {
    const auto detail = [](const auto& one) { return one.first + "=" + number(one.second); };
    Fields fields = fields_of(table, row, csv_text);
    fields.insert(fields.begin(),
                  {{"lesson", csv_text(results.lesson)},
                   {"device", results.device ? csv_text(results.device->name) : ""}});
    fields.emplace_back("details", csv_text(join(row.details, "; ", detail)));
    fields.emplace_back("warnings", csv_text(join(row.warnings, " ", std::identity{})));
    for (const auto& id : ids_of(table, row, csv_text)) fields.push_back(id);
    for (const auto& field : method_of(row, csv_text)) fields.push_back(field);
    fields.emplace_back("driver", results.device ? csv_text(results.device->driver) : "");
    fields.emplace_back("date", csv_text(results.date));
    fields.emplace_back("error", csv_text(results.error));
    return join(fields, ",", std::mem_fn(part)) + '\n';
  };
  std::string text = line({}, {}, &Fields::value_type::first);
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) text += line(table, row, &Fields::value_type::second);
  }
  return text;
}

}  // namespace stopwatch
