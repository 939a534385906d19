// From many readings to one figure.
#pragma once

#include <vector>

#include "stopwatch/core/text.hpp"

namespace stopwatch {

struct Summary {
  std::size_t samples = 0;
  double min_us = no_figure;
  double median_us = no_figure;
  double mean_us = no_figure;
  double spread_percent = no_figure;  // The width of the middle half, over the median.
};

// The value that lies `share` of the way through `sorted`, interpolated.
double quantile(const std::vector<double>& sorted, double share);

Summary summarise(std::vector<double> us);

// Calls `reading_us` so many times, and summarises what it returns.
template <class Reading>
Summary sample(std::size_t repeats, const Reading& reading_us) {
  std::vector<double> us(repeats);
  for (double& one : us) one = reading_us();
  return summarise(us);
}

// Whatever the distribution, the true median lies within sqrt(n) ranks of the middle sample about
// 19 times in 20. It is steady once that range is 0.5% wide, or 0.1 us for a short time.
bool median_is_steady(std::vector<double> us);

}  // namespace stopwatch
