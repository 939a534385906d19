// Runs a lesson's experiments: parses the flags, prints tables and claims, and saves the results.
#pragma once

#include "stopwatch/core/grid.hpp"
#include "stopwatch/report/file_contents.hpp"
#include "stopwatch/report/run_report.hpp"

namespace stopwatch {

// A lesson's name, and the optional flags that it supports. All other flags are rejected.
struct About {
  std::string name{};
  std::string question{};
  std::string size{};  // What --size counts. If empty, --size is rejected.
  bool size_is_shape = false;
  bool size_is_bytes = false;   // If true, --size also accepts 64MB and 1GiB.
  bool size_is_matmul = false;  // If true, --size is MxNxK: Options::shape and Options::depth.
  bool repeats = false;
  bool cache = false;  // Enables --cache, --sustained and --timer.
  OwnFile own_file{};
  // Describes the lesson's source file, which may be compiled differently from the library.
  bool debug_build = is_debug_build;
  bool unoptimized_host = is_unoptimized_host;
};

struct Options {
  bool help = false;
  bool require_gpu = false;
  int device = 0;
  std::string json{};
  std::string csv{};
  std::string own_file{};
  std::optional<std::size_t> size{};
  std::optional<Shape> shape{};
  std::optional<std::size_t> depth{};
  std::optional<std::size_t> repeats{};
  Cache cache = Cache::cold;
  double sustained_seconds = 0;
  TimeSource timer = TimeSource::events;
  bool strict = false;
};

// A RunReport with the command-line options. settings() reflects the flags for measuring.
class Lesson : public RunReport {
 public:
  Lesson(const About& about, const Options& options);  // Opens the GPU, if there is one.

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::size_t repeats(std::size_t usual) const {
    return options_.repeats.value_or(usual);
  }
  bool gpu_for(const std::string& part);  // Returns has_gpu(). If false, lists `part` as skipped.

  void save(const std::string& text) { own_text_ = text; }  // The contents of About::own_file.
  [[nodiscard]] const std::string& own_text() const { return own_text_; }
  void conclude() const;  // Prints the claims and the skipped parts.

 private:
  Options options_;
  std::string own_text_;
};

// Returns the element count: --size if given, otherwise a count that far exceeds the L2 cache.
std::size_t usual_count(const Lesson& lesson, std::size_t bytes_each);

// Implements a lesson's main(). Returns the exit code.
int run(const About& about, int argc, const char* const* argv,
        const std::function<void(Lesson&)>& experiments);

}  // namespace stopwatch
