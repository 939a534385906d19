// Formats a table in 100 columns, with a bar for each row and the warnings as footnotes.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <set>

#include "stopwatch/report/table.hpp"
#include "stopwatch/report/terminal.hpp"

namespace stopwatch {
namespace detail {

struct Column {
  std::string heading;
  std::function<std::string(const Row&)> cell;
  bool is_text = false;
};

inline std::string cell_text(double value, int decimals, const std::string& unit = "") {
  return std::isfinite(value) ? fixed(value, decimals) + unit : "";
}

inline std::string detail_text(double value) {
  if (value == std::floor(value)) return cell_text(value, 0);
  return cell_text(value, std::abs(value) < 1 ? 2 : 1);
}

inline std::string method_text(const Row& row) {
  if (row.sustained_seconds > 0) return concat("sustained for ", row.sustained_seconds, " s");
  return mode_text(row) + (row.timer == TimeSource::cupti ? ", by CUPTI" : "");
}

inline std::string note_text(const Row& row) {
  if (row.failed) return "FAILED";
  if (row.impossible) return "IMPOSSIBLE";
  return row.correct == false ? "WRONG" : row.note;
}

// A percentage of a bandwidth would mislead if something else limits the row. Without a study's
// verdict, the arithmetic intensity decides: the lowest fp32 ridge points are near 10 FLOP per
// byte.
inline bool shows_bandwidth_share(const Row& row) {
  constexpr std::uint64_t lowest_ridge = 10;
  if (!row.cache || row.impossible) return false;
  if (!row.limit.empty()) return row.limit == "memory";
  return row.work.operations / lowest_ridge < row.work.bytes();
}

inline std::string throughput_text(const Row& row, double value) {
  return row.impossible ? "" : cell_text(value, value < 100 ? 1 : 0);
}

inline std::vector<Column> columns_of(const Table& table, double peak_gbps) {
  const auto copy = std::ranges::find(table.rows, "memcpy", &Row::name);
  const auto share_of = [](double limit_gbps) {
    return [=](const Row& r) {
      return shows_bandwidth_share(r) ? cell_text(100 * r.gbps() / limit_gbps, 1, "%") : "";
    };
  };
  std::vector<Column> columns = {
      {"", [](const Row& r) { return r.name; }, true},
      {"size", [](const Row& r) { return r.size; }},
      {"cache", cache_text},
      {"mode", method_text},
      {"time", [](const Row& r) { return r.time.samples > 0 ? time_text(r.time.median_us) : ""; }},
      {"spread", [](const Row& r) { return cell_text(r.time.spread_percent, 1, "%"); }},
      {"GB/s", [](const Row& r) { return throughput_text(r, r.gbps()); }},
      {"GFLOP/s", [](const Row& r) { return throughput_text(r, r.gflops()); }},
      {"% memcpy", share_of(copy == table.rows.end() ? no_figure : copy->gbps())},
      {"% peak", share_of(peak_gbps)}};
  for (const Row& row : table.rows) {
    for (const auto& detail : row.details) {
      const std::string heading = detail.first;
      if (std::ranges::count(columns, heading, &Column::heading) != 0) continue;
      columns.push_back({heading, [=](const Row& r) -> std::string {
                           for (const auto& [key, v] : r.details) {
                             if (key == heading) return detail_text(v);
                           }
                           return "";
                         }});
    }
  }
  columns.push_back({"", note_text, true});
  return columns;
}

// Returns the heading line and one line per row. If all rows have the same size, cache state or
// mode, that value is appended to `shared` instead of getting a column.
inline std::vector<std::string> align(const Table& table, double peak_gbps, std::string& shared) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (const Column& column : columns_of(table, peak_gbps)) {
    std::vector<std::string> cells = {column.heading};
    for (const Row& row : table.rows) cells.push_back(column.cell(row));
    std::set<std::string> distinct(cells.begin() + 1, cells.end());
    distinct.erase("");
    if (distinct.size() == 1 && (column.heading == "size" || column.heading == "cache")) {
      shared += concat(", ", column.heading, " ", *distinct.begin());
    } else if (distinct.size() == 1 && column.heading == "mode") {
      shared += ", " + *distinct.begin();
    } else if (!distinct.empty()) {
      const auto width = static_cast<int>(std::ranges::max(cells, {}, &std::string::size).size());
      for (std::size_t i = 0; i < cells.size(); ++i) {
        lines[i] +=
            concat("  ", column.is_text ? std::left : std::right, std::setw(width), cells[i]);
      }
    }
  }
  return lines;
}

// Returns the row's footnote marks, such as " [1,3]". Identical warnings share one number.
inline std::string marks_of(const Row& row, std::vector<std::string>& footnotes) {
  std::vector<std::string> own = row.warnings;
  if (!row.fault.empty()) {
    own.push_back(concat("Not timed, because ",
                         row.failed ? "it failed: " : "the output is wrong: ", row.fault));
  }
  std::string marks;
  for (const std::string& note : own) {
    add_once(footnotes, note);
    const auto number = std::ranges::find(footnotes, note) - footnotes.begin() + 1;
    marks += concat(marks.empty() ? " [" : ",", number);
  }
  return marks.empty() ? "" : marks + "]";
}

inline std::string footnote_text(const std::vector<std::string>& footnotes) {
  std::string text;
  for (std::size_t i = 0; i < footnotes.size(); ++i) {
    text += wrap(footnotes[i], concat("  [", i + 1, "] "));
  }
  return text;
}

inline double bar_value(const Row& row, Table::Bars bars) {
  if (row.impossible) return no_figure;
  if (bars == Table::Bars::time) return row.time.median_us;
  return bars == Table::Bars::gbps ? row.gbps() : row.gflops();
}

// Each cell ends with a mark or a space, so that the times line up.
inline std::string grid_cell(const Row& point) {
  if (point.time.samples == 0) return note_text(point) + " ";
  const char mark = point.note == grid_note::best         ? '*'
                    : point.note == grid_note::tied       ? '='
                    : point.note == grid_note::impossible ? '!'
                                                          : ' ';
  return time_text(point.time.median_us) + mark;
}

// Pads the cells to one width.
inline std::vector<std::string> padded(std::vector<std::string> cells) {
  const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size() + 2;
  for (std::string& cell : cells) cell.insert(0, width - cell.size(), ' ');
  return cells;
}

}  // namespace detail

inline std::string table_text(const Table& table, double peak_gbps, const Palette& color = {}) {
  std::string shared;
  std::vector<std::string> lines = detail::align(table, peak_gbps, shared);
  std::vector<std::string> footnotes;
  std::vector<std::string> marks;
  double floor_us = no_figure;
  const auto has_value = [&](const Row& row) { return detail::bar_value(row, table.bars) > 0; };
  const Table::Bars bars =
      std::ranges::any_of(table.rows, has_value) ? table.bars : Table::Bars::time;
  double top = no_figure;
  std::size_t used = 0;
  for (const Row& row : table.rows) {
    marks.push_back(detail::marks_of(row, footnotes));
    used = std::max(used, lines[0].size() + 2 + marks.back().size());
    if (row.floor_us > 0) floor_us = std::fmin(floor_us, row.floor_us);
    top = std::fmax(top, detail::bar_value(row, bars));
  }
  if (floor_us > 0) shared += ", timer overhead " + time_text(floor_us);

  const auto room =
      static_cast<double>(std::min<std::size_t>(line_width - std::min(used, line_width), 30));
  const std::string unit = bars == Table::Bars::gbps     ? "  (GB/s)"
                           : bars == Table::Bars::gflops ? "  (GFLOP/s)"
                                                         : "  (time)";
  if (top > 0 && room >= 6 && lines[0].size() + unit.size() <= line_width) lines[0] += unit;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const double share = detail::bar_value(table.rows[i], bars) / top;
    const std::string bar(share > 0 ? std::lround(share * room) : 0, '#');
    lines[i + 1] += concat("  ", bar.empty() ? "" : color.bar + bar + color.plain, marks[i]);
  }

  std::string text = color.bold +
                     wrap(table.title + (shared.empty() ? "" : " (" + shared.substr(2) + ")")) +
                     color.plain;
  for (std::string& line : lines) {
    if (!line.erase(line.find_last_not_of(' ') + 1).empty()) text += line + '\n';
  }
  return text + detail::footnote_text(footnotes);
}

// The table of a sweep is a grid: one line per size, and one column per name.
inline std::string grid_text(const Table& table, const Palette& color = {}) {
  std::vector<std::string> sizes, names, footnotes;
  std::string method;
  for (const Row& point : table.rows) {
    detail::add_once(sizes, point.size);
    if (point.name != grid_note::whole_row || point.note != grid_note::invalid) {
      detail::add_once(names, point.name);
    }
    if (point.timer)
      method = concat(" (cache ", cache_text(point), ", ", detail::method_text(point), ")");
  }
  if (names.empty()) names.emplace_back();

  // Line 0 is the heading. A line's footnotes are those of all its points.
  std::vector<std::string> labels = {table.axes.at(0)}, marks = {""};
  std::vector<std::vector<std::string>> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name + " "});
  for (const std::string& size : sizes) {
    Row notes;
    for (std::vector<std::string>& column : columns) column.emplace_back();
    for (const Row& point : table.rows) {
      if (point.size != size) continue;
      const auto at =
          static_cast<std::size_t>(std::ranges::find(names, point.name) - names.begin());
      for (std::size_t k = 0; k < names.size(); ++k) {
        if (k == at || at == names.size()) columns[k].back() = detail::grid_cell(point);
      }
      for (const std::string& warning : point.warnings) detail::add_once(notes.warnings, warning);
      if (point.fault.empty()) continue;
      notes.warnings.push_back(concat(table.axes.at(1), " ", point.name, ": ", point.fault));
    }
    labels.push_back(size);
    marks.push_back(detail::marks_of(notes, footnotes));
  }

  std::string text = color.bold +
                     wrap(concat(table.title, ", by ", table.axes[0], " (down) and ", table.axes[1],
                                 " (across)", method)) +
                     color.plain;
  labels = detail::padded(labels);
  const std::size_t room =
      line_width -
      std::min<std::size_t>(std::ranges::max(marks, {}, &std::string::size).size(), 40);
  for (std::size_t next = 0; next < columns.size();) {  // A wide grid continues below.
    std::vector<std::string> lines = labels;
    for (const std::size_t first = next; next < columns.size(); ++next) {
      const std::vector<std::string> cells = detail::padded(columns[next]);
      if (next > first && lines[0].size() + cells[0].size() > room) break;
      for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += cells[i];
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += marks[i];
      text += lines[i].erase(lines[i].find_last_not_of(' ') + 1) + '\n';
    }
  }
  text += "  * the best of its row   = not measurably slower than the best   ! impossibly fast\n";
  return text + detail::footnote_text(footnotes);
}

inline std::string claim_text(const Claim& claim, const Palette& color = {}) {
  const std::string indent(12, ' ');
  if (!claim.applies()) {
    return concat(wrap(claim.text, "  -         "),
                  wrap("This claim does not apply here. " + claim.unless, indent),
                  wrap("Measured: " + claim.evidence, indent));
  }
  const std::string why = claim.otherwise.empty() ? "No known cause was found in this run."
                                                  : "Likely reason: " + claim.otherwise;
  return concat(claim.held ? color.good : color.bad,
                wrap(claim.text, claim.held ? "  held      " : "  NOT HELD  "), color.plain,
                wrap(claim.evidence, indent), claim.held ? "" : wrap(why, indent));
}

}  // namespace stopwatch
