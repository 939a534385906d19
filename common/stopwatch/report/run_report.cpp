#include "stopwatch/report/run_report.hpp"

#include <ctime>
#include <iostream>
#include <system_error>

#include "stopwatch/report/layout.hpp"

namespace stopwatch {

RunReport::RunReport(Results start, Settings settings, int descriptor)
    : results_(std::move(start)),
      color_(palette_for(descriptor)),
      settings_(std::move(settings)),
      descriptor_(descriptor) {
  const std::time_t now = std::time(nullptr);
  if (results_.date.empty())
    results_.date = concat(std::put_time(std::gmtime(&now), "%Y-%m-%dT%H:%M:%SZ"));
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

void RunReport::show(const Table& table) {
  print(table_text(table, has_gpu() ? device().peak_gbps : no_figure, color_));
  record(table);
}

}  // namespace stopwatch
