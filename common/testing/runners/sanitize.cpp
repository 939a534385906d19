// run-sanitize COMPUTE_SANITIZER PROGRAM...
// Implements the target sanitize. It runs each check program under memcheck and racecheck.
#include "process.hpp"

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  for (const std::string& program : runners::Command(argv + 2, argv + argc)) {
    for (const std::string tool : {"memcheck", "racecheck"}) {
      // "(no sanitizer)" cases fail on purpose, or need CUPTI, which the sanitizer also uses.
      // racecheck finds races within a block, so "(large)" cases would only make it slower.
      const std::string left_out =
          tool == "racecheck" ? "*(no sanitizer),*(large)" : "*(no sanitizer)";
      runners::Command command = {argv[1], "--tool", tool, "--error-exitcode", "1"};
      command.insert(command.end(), {program, "--minimal", "--test-case-exclude=" + left_out});
      std::printf("%s: %s\n", tool.c_str(), program.c_str());
      if (runners::run(command, true).code != 0) return 1;
    }
  }
  return 0;
}
