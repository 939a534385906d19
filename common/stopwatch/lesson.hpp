// The frame round a lesson: flags in; tables, claims, result files and an exit code out.
#pragma once

#include "measure.cuh"
#include "table.hpp"
#include "terminal.hpp"

namespace stopwatch {

struct Shape {
  std::size_t rows = 1;
  std::size_t cols = 1;
  [[nodiscard]] std::size_t count() const { return rows * cols; }
  [[nodiscard]] std::string text() const { return concat(rows, "x", cols); }
};

// A lesson's name, and the optional flags that mean something to it. It refuses the others.
struct About {
  std::string name{};
  std::string question{};
  std::string size{};  // What --size counts. Empty refuses the flag.
  bool size_is_shape = false;
  bool repeats = false;
  bool cache = false;
  bool debug_build =
      is_debug_build;  // Of the lesson's own file, which may differ from the helper's.
};

struct Options {
  bool help = false;
  bool require_gpu = false;
  int device = 0;
  std::string json{};
  std::string csv{};
  std::optional<std::size_t> size{};
  std::optional<Shape> shape{};
  std::optional<std::size_t> repeats{};
  Cache cache = Cache::cold;
};

class Lesson {
 public:
  Lesson(const About& about, const Options& options);  // Opens the GPU, if there is one.

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] Settings settings() const;  // From --cache and --repeats.
  [[nodiscard]] std::size_t repeats(std::size_t usual) const {
    return options_.repeats.value_or(usual);
  }

  [[nodiscard]] bool has_gpu() const { return results_.device.has_value(); }
  [[nodiscard]] const Device& device() const;
  bool gpu_for(const std::string& part);  // has_gpu(), and if not, lists the part as skipped.

  void print(const std::string& lines) const;
  void say(const std::string& paragraph) const { print(wrap(paragraph)); }
  void show(const Table& table);
  void record(const Table& table) { results_.tables.push_back(table); }  // In the files alone.
  void claim(const Claim& claim) { results_.claims.push_back(claim); }
  void conclude() const;  // Prints the claims, and what was skipped.

 private:
  Options options_;
  int descriptor_;  // 1 or 2: the stream that takes the tables.
  Palette colour_;
  Results results_;
};

// A lesson's whole main(). Returns the exit code.
int run(const About& about, int argc, const char* const* argv,
        const std::function<void(Lesson&)>& teach);

}  // namespace stopwatch
