#include "stopwatch/report/run_report.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <system_error>

#include "stopwatch/report/layout.hpp"
#include "stopwatch/report/result_files.hpp"

namespace stopwatch {
namespace {

// Returns what this run shows that can make any claim fail: a wrong result, a debug build, blocking
// launches, another program on the GPU, or throttling in the latest table.
std::string found_causes(const Results& results) {
  const auto has_row = [](std::span<const Table> tables, const auto& test) {
    return std::ranges::any_of(
        tables, [&](const Table& table) { return std::ranges::any_of(table.rows, test); });
  };
  const auto latest =
      std::span(results.tables).last(std::min<std::size_t>(1, results.tables.size()));
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  std::string causes;
  if (has_row(results.tables, [](const Row& row) { return row.correct == false; }))
    causes += " A result was wrong.";
  if (results.debug_build) causes += " This is a debug build.";
  if (results.device && blocking != nullptr && *blocking == '1')
    causes += " CUDA_LAUNCH_BLOCKING=1 makes launches synchronous.";
  if (has_row(results.tables, [](const Row& row) { return row.gpu.is_shared; }))
    causes += " Another program is using the GPU.";
  if (has_row(latest, [](const Row& row) { return !row.gpu.throttling.empty(); }))
    causes += " The GPU was throttling.";
  return causes.erase(0, 1);
}

}  // namespace

void start_json(const std::string& path) {
  ResultFiles(FileNames{.json = path}).start({.lesson = path});
}

void save_json(const Results& results, const std::string& path) {
  if (path.empty()) throw std::invalid_argument("save_json needs a file name, but it is empty");
  ResultFiles files(FileNames{.json = path});
  files.start(results);
  const std::string error = files.save({.results = results});
  if (!error.empty()) throw std::runtime_error(error);
}

RunReport::RunReport(Results start, Settings settings, int descriptor)
    : results_(std::move(start)),
      color_(palette_for(descriptor)),
      settings_(std::move(settings)),
      descriptor_(descriptor) {
  if (results_.date.empty()) results_.date = date_now();
}

const Device& RunReport::device() const {
  if (!results_.device) throw std::runtime_error("this needs a GPU, but " + results_.no_gpu_cause);
  return *results_.device;
}

void RunReport::print(const std::string& lines) const {
  show_progress("");
  if (!((descriptor_ == 1 ? std::cout : std::cerr) << lines << '\n' << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void RunReport::claim(const Claim& claim) {
  Claim& added = results_.claims.emplace_back(claim);
  const std::string causes = claim.failed() ? found_causes(results_) : "";
  if (!causes.empty())
    added.otherwise = causes + (claim.otherwise.empty() ? "" : " " + claim.otherwise);
}

void RunReport::show(const Table& table) {
  const double peak_gbps = has_gpu() ? device().peak_gbps : no_figure;
  print(table.axes.empty() ? table_text(table, peak_gbps, color_) : grid_text(table, color_));
  record(table);
}

}  // namespace stopwatch
