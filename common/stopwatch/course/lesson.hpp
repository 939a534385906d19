// The frame around a lesson: flags in; tables, claims, result files and an exit code out.
#pragma once

#include "stopwatch/core/grid.hpp"
#include "stopwatch/report/run_report.hpp"

namespace stopwatch {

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
      is_debug_build;  // Of the lesson's own file, which may differ from the library's.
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

// A run's report, with the flags that it was started with. settings() follows --cache and
// --repeats.
class Lesson : public RunReport {
 public:
  Lesson(const About& about, const Options& options);  // Opens the GPU, if there is one.

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::size_t repeats(std::size_t usual) const {
    return options_.repeats.value_or(usual);
  }
  bool gpu_for(const std::string& part);  // has_gpu(), and if not, lists the part as skipped.

  void save(const std::string& text) { own_text_ = text; }  // For About's own file, if it is named.
  [[nodiscard]] const std::string& own_text() const { return own_text_; }
  void conclude() const;  // Prints the claims, and what was skipped.

 private:
  Options options_;
  std::string own_text_;
};

// The elements to run on: --size, or else enough to be far beyond this GPU's L2.
std::size_t usual_count(const Lesson& lesson, std::size_t bytes_each);

// A lesson's whole main(). Returns the exit code.
int run(const About& about, int argc, const char* const* argv,
        const std::function<void(Lesson&)>& experiments);

}  // namespace stopwatch
