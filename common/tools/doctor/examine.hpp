// Runs a program with the tracer, and analyzes the traces that its processes wrote.
#pragma once

#include "analysis/findings.hpp"
#include "run_program.hpp"

namespace doctor {

struct Examination {
  Ending ending{};
  Diagnosis diagnosis{};
  std::string error{};  // Why the traces could not be analyzed or saved.
};

// `variables` are NAME=VALUE, for the program's environment. If `trace_file` is not empty, the
// trace is saved there. Throws if the program cannot start.
Examination examine(const Command& variables, const Command& command,
                    const std::string& trace_file);

}  // namespace doctor
