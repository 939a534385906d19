// Splits one timed interval into its parts. Clocks and events differ only in where their ends are.
#pragma once

#include "summary.hpp"

namespace doctor {

// Notes in the interval's work that it is timed. Call this for all readings before any breakdown,
// so that each knows what the others time. Returns the number of records that it looked at.
std::size_t mark_timed_work(const Reading& reading, std::uint16_t region, Records& records);

struct Breakdown {
  Interval interval{};
  std::size_t work_hash = 0;
  std::vector<std::pair<std::uint32_t, std::size_t>> contents{};  // Each name, and its count.
  std::string allocation_call{};                                  // The slowest.
  bool has_lost_records = false;
};

Breakdown break_down(const Reading& reading, std::uint16_t region, const Records& records);

}  // namespace doctor
