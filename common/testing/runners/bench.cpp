// run-bench RESULTS_FOLDER BENCHMARK... -- LESSON...
// Implements the target bench. It runs every benchmark and then every lesson, also after one has
// failed, and ends with a list of the missed goals. Each program decides with its exit code whether
// a miss fails the run.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "process.hpp"

namespace {

struct Summary {
  int held = 0;
  int missed = 0;
  std::string missed_goals;
  std::string failed_programs;
};

// Returns the lines about the goals that did not hold, and counts all goals.
std::string read_goals(const std::string& output, Summary& summary) {
  const std::string detail_indent(12, ' ');
  std::string missed_lines;
  bool is_missed = false;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  held  ")) ++summary.held;
    if (line.starts_with("  NOT HELD  ")) {
      ++summary.missed;
      is_missed = true;
    } else if (!line.starts_with(detail_indent)) {
      is_missed = false;
    }
    if (is_missed) missed_lines += line + '\n';
  }
  return missed_lines;
}

std::string name_of(const std::filesystem::path& program) { return program.stem().string(); }

void run_one(const runners::Command& command, Summary& summary) {
  const std::string name = name_of(command.front());
  const runners::Outcome outcome = runners::run(command, true);
  const std::string missed_lines = read_goals(outcome.output, summary);
  if (!missed_lines.empty()) summary.missed_goals += name + '\n' + missed_lines;
  if (outcome.code != 0) {
    summary.failed_programs +=
        "FAILED: " + name + ", with exit code " + std::to_string(outcome.code) + ".\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, std::string("--"));
  if (separator - argv < 2 || end - separator < 2) return 2;

  Summary summary;
  const std::filesystem::path folder = argv[1];
  for (const std::string& program : runners::Command(argv + 2, separator)) {
    run_one({program, "--json", (folder / (name_of(program) + ".json")).string()}, summary);
  }

  if (summary.held + summary.missed == 0) {  // Without a GPU, the benchmarks measure nothing.
    std::puts("\nNo goal was measured.");
  } else {
    for (const std::string& lesson : runners::Command(separator + 1, end)) {
      run_one({lesson, "--strict"}, summary);
    }
    std::printf("\nGoals: %d held, %d missed.\n", summary.held, summary.missed);
  }
  std::printf("%s%s", summary.missed_goals.c_str(), summary.failed_programs.c_str());
  return summary.failed_programs.empty() ? 0 : 1;
}
