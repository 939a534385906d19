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

// A flag that names one more file for the lesson to write, beside --json and --csv.
struct OwnFile {
  std::string flag{};  // Such as "--trace". Empty if there is none.
  std::string meaning{};
};

// A lesson's name, and the optional flags that mean something to it. It refuses the others.
struct About {
  std::string name{};
  std::string question{};
  std::string size{};  // What --size counts. Empty refuses the flag.
  bool size_is_shape = false;
  bool size_is_bytes = false;  // Then it also takes 64MB and 1GiB.
  bool repeats = false;
  bool cache = false;
  OwnFile own_file{};
  bool debug_build =
      is_debug_build;  // Of the lesson's own file, which may differ from the helper's.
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
  void save(const std::string& text) { own_text_ = text; }  // For About's own file, if it is named.
  [[nodiscard]] const std::string& own_text() const { return own_text_; }
  void conclude() const;  // Prints the claims, and what was skipped.

 private:
  Options options_;
  int descriptor_;  // 1 or 2: the stream that takes the tables.
  Palette colour_;
  Results results_;
  std::string own_text_;
};

// A lesson's whole main(). Returns the exit code.
int run(const About& about, int argc, const char* const* argv,
        const std::function<void(Lesson&)>& teach);

}  // namespace stopwatch
