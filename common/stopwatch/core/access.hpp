// Computes the cost of one warp's memory request from its addresses.
#pragma once

#include <vector>

namespace stopwatch {

inline constexpr int warp_lanes = 32;

// Global memory is accessed in 32-byte sectors. Counts the sectors that a warp touches when each
// lane accesses one index in `elements`. The array must start at a sector boundary.
int sectors_touched(const std::vector<std::size_t>& elements, std::size_t element_bytes);

// Consecutive 4-byte words of shared memory are in consecutive banks, and there are 32 banks.
// Accesses to different words of one bank are serialized. Accesses to the same word are not.
// Returns the largest number of different words in one bank, so 1 means no bank conflict.
int bank_conflict_degree(const std::vector<std::size_t>& words);

}  // namespace stopwatch
