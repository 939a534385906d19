// Prints the tables and claims of one run, and keeps them for the result files.
#pragma once

#include "stopwatch/report/table.hpp"
#include "stopwatch/report/terminal.hpp"
#include "stopwatch/timing/measure.cuh"

namespace stopwatch {

// Call it first in main(). It marks an earlier file as stale until save_json replaces it, so that
// stopwatch-compare fails if the program ends early. It throws if the file is of another kind.
void start_json(const std::string& path);

// Writes a result file, or to standard output if `path` is "-". It throws if it cannot, or if a
// result was wrong. Then an earlier file is kept, as result_files.hpp describes.
void save_json(const Results& results, const std::string& path);

class RunReport {
 public:
  // `descriptor` is 1 to print to standard output, or 2 for standard error.
  explicit RunReport(Results start, Settings settings = {}, int descriptor = 1);

  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] Settings settings() const { return settings_; }  // For this run's measurements.
  [[nodiscard]] bool has_gpu() const { return results_.device.has_value(); }
  [[nodiscard]] const Device& device() const;

  void print(const std::string& lines) const;
  void say(const std::string& paragraph) const { print(wrap(paragraph)); }
  void show(const Table& table);
  void record(const Table& table) { results_.tables.push_back(table); }  // Saved, not printed.
  void claim(const Claim& claim);  // If it failed, adds the causes that this run shows.

 protected:
  Results results_;
  Palette color_;

 private:
  Settings settings_;
  int descriptor_;
};

}  // namespace stopwatch
