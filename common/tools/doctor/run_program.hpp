// Runs another program, so that it behaves as it would without the doctor. This needs Linux.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace doctor {

using Command = std::vector<std::string>;

// A shell uses the same two exit codes.
inline constexpr int code_not_runnable = 126, code_not_found = 127;

struct CannotRun : std::runtime_error {
  CannotRun(int code, const std::string& message) : std::runtime_error(message), code(code) {}
  int code;
};

struct Ending {
  int code = 0;
  std::string error{};  // Empty if the code is 0.
};

// Returns the file that a shell would run for `name`, or an empty string if PATH has none.
std::string find_program(const std::string& name);

// Returns the cause and the fix. `error` is the value of errno after the attempt to start it.
std::string why_not_run(const std::string& name, int error);

// Returns the cause and the fix if `file` is a script with CRLF. Otherwise it is empty.
std::string line_ending_problem(const std::string& file);

// Adds each NAME=VALUE to the environment of this process.
void set_variables(const Command& variables);

// While a Runner exists, a signal that would stop the doctor goes to the running program instead.
// So the doctor can still report on a program that the user interrupts.
class Runner {
 public:
  Runner();
  ~Runner();

  // Waits for the program. If `output` names a file, it gets standard output and standard error.
  [[nodiscard]] Ending run(const Command& variables, const Command& command,
                           const std::string& output = "") const;

 private:
  struct Inherited;
  std::unique_ptr<Inherited> inherited_;
};

}  // namespace doctor
