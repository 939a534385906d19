// Summary statistics of timing samples.
#pragma once

#include <vector>

#include "stopwatch/core/text.hpp"

namespace stopwatch {

struct Summary {
  std::size_t samples = 0;
  double min_us = no_figure;
  double median_us = no_figure;
  double mean_us = no_figure;
  double spread_percent = no_figure;  // The interquartile range divided by the median.
};

Summary summarise(std::vector<double> us);

// Calls `take_sample_us` `repeats` times, and summarizes the times that it returns.
template <class Sampler>
Summary sample(std::size_t repeats, const Sampler& take_sample_us) {
  std::vector<double> us(repeats);
  for (double& one : us) one = take_sample_us();
  return summarise(us);
}

// For any distribution, the samples within sqrt(n) ranks of the middle form a confidence interval
// of about 95% for the median. Returns true if there are at least 20 samples and that interval is
// no wider than 0.25% of the median or 0.1 us, whichever is larger.
bool median_is_steady(std::vector<double> us);

}  // namespace stopwatch
