// What one warp's memory request costs, worked out from its addresses.
#pragma once

#include <vector>

namespace stopwatch {

inline constexpr int warp_lanes = 32;

// Global memory moves in sectors of 32 bytes. Counts those that a warp touches when each lane
// takes one of `elements`, from an array that starts on a sector.
int sectors_touched(const std::vector<std::size_t>& elements, std::size_t element_bytes);

// Shared memory deals its 4-byte words out to 32 banks, and a bank serves one word at a time.
// Lanes that ask for the same word share it. 1 means no conflict.
int bank_conflict_degree(const std::vector<std::size_t>& words);

}  // namespace stopwatch
