// The scorecard: runs common timing mistakes and correct programs through timer.cuh and the
// library, and prints what each made of them. It exits with 1 if a mistake is missed or a program
// is accused.
#include <iostream>

#include "conditions.cuh"
#include "errors.cuh"
#include "results.cuh"
#include "stopwatch/core/open_device.hpp"
#include "streams.cuh"
#include "verdicts.cuh"

namespace {

// What a case prints is added to `log`.
Score score_of(const Case& one, Timer timer, std::string& log) {
  const Capture printed(std::cout);
  Score score;
  try {
    score = one.run(timer);
  } catch (...) {
    score = {false, "ERROR", detail::current_error_text()};
  }
  log += printed.text();
  return score;
}

struct Tally {
  int bad = 0, judged = 0, unchecked = 0;

  void add(const Score& score) {
    if (score.word == "skipped") return;
    ++(score.word == "unchecked" ? unchecked : judged);
    if (!score.is_good) ++bad;
  }
  [[nodiscard]] std::string text(const std::string& bad_word) const {
    const std::string rest = unchecked > 0 ? concat(", and ", unchecked, " more unchecked") : "";
    return concat(bad, " of ", judged, " ", bad_word, rest, "\n");
  }
};

std::string columns(const std::string& left, const std::string& right) {
  return concat("  ", std::left, std::setw(11), left, std::setw(11), right);
}

std::string evidence_text(const std::string& left, const std::string& right) {
  const bool has_both = !left.empty() && !right.empty() && left != right;
  const std::string text = has_both ? left + " | " + right : std::max(left, right);
  return text.empty() ? "" : " (" + text + ")";
}

// Returns the number of bad scores.
int show(const std::string& title, const std::string& bad_word, const std::vector<Cases>& groups,
         const std::string& words) {
  Tally of_header, of_library;
  std::cout << columns("timer.cuh", "library") << title << '\n';
  for (const Cases& group : groups) {
    for (const Case& one : group) {
      if (!has(one.name, words)) continue;
      std::string log;
      const Score header = score_of(one, Timer::header, log);
      const Score library = score_of(one, Timer::library, log);
      of_header.add(header);
      of_library.add(library);
      std::cout << wrap(one.name + evidence_text(header.evidence, library.evidence),
                        columns(header.word, library.word))
                << (header.is_good && library.is_good && words.empty() ? "" : log) << std::flush;
    }
  }
  std::cout << "  timer.cuh: " << of_header.text(bad_word)
            << "  library: " << of_library.text(bad_word) << '\n';
  return of_header.bad + of_library.bad;
}

}  // namespace

int main(int argc, char** argv) try {
  this_program = argv[0];
  const std::string words = argc > 1 ? argv[1] : "";
  if (words == "--keep-gpu-busy") return keep_gpu_busy();
  const Timer timer = argc > 2 && has(argv[2], "header") ? Timer::header : Timer::library;
  if (words == "--write-to-null-pointer") return write_to_null_pointer(timer);
  if (words == "--open-gpu") return open_gpu(timer);
  if (argc > 2 || words.starts_with('-')) {
    std::cout << "Usage: scorecard [WORDS]\nWith WORDS, it runs only the cases whose name contains "
                 "them, and shows their output.\n";
    return words == "--help" || words == "-h" ? 0 : 2;
  }
  const Device device = open_device(0);
  std::cout << "Scorecard on " << device.name << "\n\n";
  const int missed = show("Mistakes", "missed",
                          {stream_mistakes(), result_mistakes(), condition_mistakes(),
                           verdict_mistakes(), error_mistakes()},
                          words);
  const int accused =
      show("Correct programs", "accused",
           {correct_streams(), correct_results(), correct_conditions(), correct_verdicts()}, words);
  return missed + accused == 0 ? 0 : 1;
} catch (const NoGpu& cause) {
  std::cout << "The scorecard needs a GPU, but " << cause.what()
            << ". docs/results.md has a recorded run.\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
