// The work to verify or time, and the function that verifies it.
#pragma once

#include <functional>
#include <string>

namespace stopwatch {

using Launch = std::function<void()>;
// Runs the launch once. Returns what was wrong with its output, or an empty string.
using Check = std::function<std::string(const Launch&)>;

}  // namespace stopwatch
