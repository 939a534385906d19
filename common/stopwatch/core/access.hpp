// Computes the cost of one warp's memory request from its addresses.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <vector>

namespace stopwatch {

// Global memory is accessed in 32-byte sectors. Counts the sectors that a warp touches when each
// lane accesses one index in `elements`. The array must start at a sector boundary.
inline int sectors_touched(const std::vector<std::size_t>& elements, std::size_t element_bytes) {
  std::set<std::size_t> sectors;
  for (const std::size_t element : elements) sectors.insert(element * element_bytes / 32);
  return static_cast<int>(sectors.size());
}

// Consecutive 4-byte words of shared memory are in consecutive banks, and there are 32 banks.
// Accesses to different words of one bank are serialized. Accesses to the same word are not.
// Returns the largest number of different words in one bank, so 1 means no bank conflict.
inline int bank_conflict_degree(const std::vector<std::size_t>& words) {
  std::array<int, 32> per_bank{};
  for (const std::size_t word : std::set(words.begin(), words.end()))
    ++per_bank[word % per_bank.size()];
  return *std::ranges::max_element(per_bank);
}

}  // namespace stopwatch
