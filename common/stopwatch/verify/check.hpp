// The work to verify or time, and the function that verifies it.
#pragma once

#include <functional>
#include <string>

namespace stopwatch {

using Launch = std::function<void()>;
// Runs the launch once. Returns an error message, or an empty string if the output is correct.
using Check = std::function<std::string(const Launch&)>;

}  // namespace stopwatch
