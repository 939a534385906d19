// Turns the places that a process recorded into sites, with files, lines and the use of each clock.
#pragma once

#include <functional>
#include <istream>

#include "analysis/site.hpp"

namespace doctor {

// Returns what addr2line prints for these addresses in the program or library `file`.
using Addr2line = std::string(const std::string& file, const std::set<std::uint64_t>& addresses);

// It reads the program's source files, so it is called directly after the run.
std::vector<Site> sites_of(std::istream& places, const std::function<Addr2line>& addr2line);

}  // namespace doctor
