#include "stopwatch/timing/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stopwatch {
namespace {

// Returns a quantile of `sorted`, with linear interpolation. A `share` of 0.5 gives the median.
double quantile(const std::vector<double>& sorted, double share) {
  const double position = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - std::floor(position));
}

}  // namespace

Summary summarise(std::vector<double> us) {
  if (us.empty()) return {};
  std::sort(us.begin(), us.end());
  const double median = quantile(us, 0.5);
  const double iqr = quantile(us, 0.75) - quantile(us, 0.25);
  return {.samples = us.size(),
          .min_us = us.front(),
          .median_us = median,
          .mean_us = std::accumulate(us.begin(), us.end(), 0.0) / static_cast<double>(us.size()),
          .spread_percent = us.size() > 1 && median > 0 ? 100 * iqr / median : no_figure};
}

bool median_is_steady(std::vector<double> us) {
  if (us.size() < 20) return false;
  std::sort(us.begin(), us.end());
  const double reach = 1 / std::sqrt(static_cast<double>(us.size()));
  const double range = quantile(us, 0.5 + reach) - quantile(us, 0.5 - reach);
  return range <= std::max(0.0025 * quantile(us, 0.5), 0.1);
}

}  // namespace stopwatch
