// run-checks CMAKE CONFIG cuda|emulator CTEST PATTERN EMULATED_TARGET [ITS_PROGRAMS...]
// Implements the targets check and check-NN. It runs CTest, then prints what was skipped and why,
// because CTest's "100% tests passed" does not show that. It ends with the first failure.
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "process.hpp"

namespace {

using runners::contains;

void summarize(const char* junit_file) {
  int passed = 0, failed = 0, skipped = 0, emulated = 0;
  std::set<std::string> reasons;
  std::string notice;
  bool in_notice = false;
  std::ifstream report(junit_file);
  for (std::string line; std::getline(report, line);) {
    if (contains(line, "<testcase ")) {
      const bool ran = contains(line, "status=\"run\"");
      ++(ran ? passed : contains(line, "status=\"fail\"") ? failed : skipped);
      emulated += ran && contains(line, ", on the emulator\"") ? 1 : 0;
    }
    if (contains(line, "Skipped: ")) reasons.insert(line.substr(line.find("Skipped: ")));
    in_notice = in_notice && line.starts_with("  ");
    if (in_notice) notice += line + '\n';
    if (const std::size_t at = line.find("On the CPU emulator: ");
        notice.empty() && at != std::string::npos) {
      notice = line.substr(at) + '\n';
      in_notice = true;
    }
  }
  std::printf("\n%d passed, %d failed, %d skipped\n", passed, failed, skipped);
  for (const std::string& reason : reasons) std::puts(reason.c_str());
  if (emulated > 0)
    std::printf("%d of those that passed ran on the emulator.\n%s", emulated, notice.c_str());
}

std::string unescaped(std::string text) {
  for (const auto& [name, character] :
       {std::pair{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}}) {
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; ++at) {
      text.replace(at, std::strlen(name), character);
    }
  }
  return text;
}

// Finds the cause in a check's output: what testing/main.cpp printed, or why the emulator stopped,
// or else the last line.
std::string cause_in(const std::string& output) {
  std::string cause = "it printed nothing";
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Failed: ")) return line.substr(line.find(' ') + 1);
    if (line.starts_with("Stopped")) {
      while (std::getline(lines, cause) && cause.starts_with("===")) continue;
      return line.append(" ").append(cause);
    }
    if (!line.empty()) cause = line;
  }
  return cause;
}

void print_first_failure(const char* junit_file) {
  std::ostringstream file;
  file << std::ifstream(junit_file).rdbuf();
  const std::string report = file.str();
  const std::size_t failure = report.find("status=\"fail\"");
  if (failure == std::string::npos) {
    std::puts("CTest failed. Its output is above.");
    return;
  }
  const auto between = [&](const std::string& opening, const char* closing) {
    const std::size_t found = report.find(opening, report.rfind("<testcase ", failure));
    if (found == std::string::npos) return std::string();
    const std::size_t start = found + opening.size();
    return unescaped(report.substr(start, report.find(closing, start) - start));
  };
  std::printf("\nThe check \"%s\" failed:\n  %s\n", between("name=\"", "\"").c_str(),
              cause_in(between("<system-out>", "</system-out>")).c_str());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 7) return 2;
  const runners::Build build(argv);

  // A kernel may use CUDA features that the emulator does not support. In that case, only the
  // affected emulator checks are excluded.
  std::string left_out = "^build-", not_run;
  if (build.make(argv[6], true).code != 0) {
    if (!build.has_toolkit) {
      std::puts(
          "The code does not compile for the CPU emulator. docs/checks.md lists the CUDA features "
          "that the emulator supports.");
      return 1;
    }
    for (const std::string& program : runners::Command(argv + 7, argv + argc)) {
      if (build.make(program).code == 0) continue;
      left_out += "|^" + program.substr(0, program.find('-')) + ": .*, on the emulator$";
      not_run += "NOT RUN: " + program +
                 ", because the emulator cannot compile it. The errors are above.\n";
    }
  }

  std::remove("checks.xml");
  runners::Command ctest = {argv[4],
                            "-C",
                            build.config,
                            "-R",
                            argv[5],
                            "-E",
                            left_out,
                            "--fixture-exclude-any",
                            ".",
                            "--output-on-failure",
                            "--no-tests=error",
                            "--max-width",
                            "100",
                            "--output-junit",
                            "checks.xml"};
  const bool runs_all_groups = argv[5] == std::string(".");
  // One at a time, the first failure is always the same one.
  ctest.emplace_back(runs_all_groups ? "-j4" : "--stop-on-failure");
  const int code = runners::run(ctest, true).code;
  if (code == 0 || runs_all_groups) summarize("checks.xml");
  std::printf("%s", not_run.c_str());
  if (code != 0) print_first_failure("checks.xml");
  return code == 0 ? 0 : 1;
}
