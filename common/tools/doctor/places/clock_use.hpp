// Reads in the source what a program does with a time. A trace has only the reads of the clock, but
// `stop - start` shows which two of them belong together. This works for C++ and for Python.
#pragma once

#include <functional>

#include "analysis/site.hpp"

namespace doctor {

using SourceLines = std::vector<std::string>;  // Empty if the file cannot be read.
using SourceOf = std::function<const SourceLines&(const std::string& file)>;

// If the line reads a clock several times, `nth` says which read this is, from 0.
ClockUse clock_use(const std::vector<Frame>& frames, std::size_t nth, const SourceOf& source_of);

}  // namespace doctor
