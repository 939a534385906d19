// Finds the program that the user named, and explains why it does not start.
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "run_program.hpp"

namespace doctor {
namespace {

namespace fs = std::filesystem;

fs::file_type type_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

bool is_file(const std::string& path) { return type_of(path) == fs::file_type::regular; }

// Returns the rest of a script's first line after "#!". It is empty for any other file.
std::string interpreter_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (file.get() == '#' && file.get() == '!') std::getline(file, line);
  return line;
}

std::string why_missing(const std::string& name) {
  if (is_file(name)) return "A program in this folder needs ./ before its name";
  if (name.ends_with('\r')) {
    return "The name ends with a carriage return. Remove the Windows line endings (CRLF) from the "
           "script that runs the doctor";
  }
  if (name.find_first_of(" \t") != std::string::npos) {
    return "If this is a program and its arguments, remove the quotes around them";
  }
  if (name.find('/') != std::string::npos) return "";
  return "It is in no folder of PATH. For a shell's own commands, use: -- sh -c 'COMMAND'";
}

std::string why_unusable(const std::string& file, int error) {
  const std::string name_interpreter = "name its interpreter, as in: -- python3 " + file;
  if (error == EACCES && access(file.c_str(), X_OK) != 0) {
    return "The file is not executable. Use chmod +x, or " + name_interpreter;
  }
  if (error == ENOEXEC) {
    return "It is not a program for this machine. If it is a script, " + name_interpreter;
  }
  if (error != ENOENT) return "";
  if (std::string problem = line_ending_problem(file); !problem.empty()) return problem;
  const std::string line = interpreter_line(file);
  if (line.empty()) return "The file exists, but it was linked for another system's loader";
  return "The file exists, but the interpreter in its first line does not: #!" + line;
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? std::string(path) + ':' : "/bin:/usr/bin");
  std::string not_executable;
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string file = fs::path(folder) / name;  // An empty folder is the current one.
    if (!is_file(file)) continue;
    if (access(file.c_str(), X_OK) == 0) return file;
    not_executable = file;
  }
  return not_executable;
}

std::string why_not_run(const std::string& name, int error) {
  const std::string file = find_program(name);
  std::string cause;
  if (type_of(file) == fs::file_type::directory) {
    cause = "It is a folder";
  } else if (is_file(file)) {
    cause = why_unusable(file, error);
  } else if (error == ENOENT) {
    cause = why_missing(name);
  }
  return "cannot run '" + name.substr(0, name.find('\r')) + "': " + std::strerror(error) +
         (cause.empty() ? "" : ". " + cause);
}

std::string line_ending_problem(const std::string& file) {
  if (!interpreter_line(file).ends_with('\r')) return "";
  return "The script has Windows line endings (CRLF). Convert it with: dos2unix " + file;
}

}  // namespace doctor
