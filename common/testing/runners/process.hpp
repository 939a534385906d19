// Runs other programs. Arguments are quoted, so they may contain spaces and special characters.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#ifndef _WIN32
#include <sys/wait.h>
#endif

namespace runners {

using Command = std::vector<std::string>;

struct Outcome {
  int code = 0;
  std::string output;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::string quoted(const std::string& word) {
#ifdef _WIN32
  return '"' + word + '"';
#else
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
#endif
}

// Collects the command's output. With `echo`, it also prints the output. If `errors` names a file,
// standard error goes to that file and is not collected.
inline Outcome run(const Command& command, bool echo = false, const std::string& errors = "") {
  std::string line;
  for (const std::string& word : command) line += quoted(word) + ' ';
  line += errors.empty() ? "2>&1" : "2>" + quoted(errors);
#ifdef _WIN32
  std::FILE* pipe = _popen(quoted(line).c_str(), "r");  // cmd.exe removes the outer quotes.
#else
  std::FILE* pipe = popen(line.c_str(), "r");  // NOLINT(bugprone-command-processor)
#endif
  if (pipe == nullptr) return {127, "cannot run " + command[0] + "\n"};
  Outcome outcome;
  for (char part[4096]; std::fgets(part, sizeof part, pipe) != nullptr;) {
    outcome.output += part;
    if (echo && std::fputs(part, stdout) >= 0) std::fflush(stdout);
  }
#ifdef _WIN32
  outcome.code = _pclose(pipe);
#else
  const int status = pclose(pipe);
  outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
#endif
  return outcome;
}

// The build tree in the current folder, described by a runner's first three arguments.
struct Build {
  explicit Build(char** argv)
      : cmake(argv[1]), config(argv[2]), has_toolkit(argv[3] == std::string("cuda")) {
#ifndef _WIN32
    // These builds are not a part of the one that started the runner.
    for (const char* variable : {"MAKEFLAGS", "MAKELEVEL"}) unsetenv(variable);
#endif
  }

  [[nodiscard]] Outcome make(const std::string& target, bool echo = false) const {
    return run({cmake, "--build", ".", "--config", config, "--parallel", "4", "--target", target},
               echo);
  }

  std::string cmake, config;
  bool has_toolkit;
};

}  // namespace runners
