#include "stopwatch/core/access.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace stopwatch {

int sectors_touched(const std::vector<std::size_t>& elements, std::size_t element_bytes) {
  std::set<std::size_t> sectors;
  for (const std::size_t element : elements) sectors.insert(element * element_bytes / 32);
  return static_cast<int>(sectors.size());
}

int bank_conflict_degree(const std::vector<std::size_t>& words) {
  std::array<int, 32> per_bank{};
  for (const std::size_t word : std::set(words.begin(), words.end()))
    ++per_bank[word % per_bank.size()];
  return *std::ranges::max_element(per_bank);
}

}  // namespace stopwatch
