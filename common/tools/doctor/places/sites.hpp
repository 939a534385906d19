// Turns the places that a process recorded into sites, with files, lines and the use of each clock.
#pragma once

#include <functional>
#include <istream>

#include "analysis/site.hpp"

namespace doctor {

using SourceLines = std::vector<std::string>;  // Empty if the file cannot be read.
using SourceOf = std::function<const SourceLines&(const std::string& file)>;

// If the line reads a clock several times, `nth` says which read this is, from 0.
ClockUse clock_use(const std::vector<Frame>& frames, std::size_t nth, const SourceOf& source_of);

// A time is also a start if only a helper function subtracts it.
void mark_starts(std::vector<Site>& sites);

// Returns what addr2line prints for these addresses in the program or library `file`.
using Addr2line = std::string(const std::string& file, const std::set<std::uint64_t>& addresses);

// It reads the program's source files, so it is called directly after the run.
std::vector<Site> sites_of(std::istream& places, const std::function<Addr2line>& addr2line);

}  // namespace doctor
