// Analyzes a curve of bandwidth against size. This needs no GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "stopwatch/core/text.hpp"

struct Point {
  double bytes = 0;
  double gbps = 0;
};
using Curve = std::vector<Point>;  // From small to large.

inline double best_gbps(const Curve& curve) {
  double best = 0;
  for (const Point& point : curve) best = std::max(best, point.gbps);
  return best;
}

// Returns the size at which the bandwidth first reaches half of its best value. Between two points,
// the time is interpolated linearly, because time = latency + bytes / bandwidth.
inline std::optional<double> half_bandwidth_bytes(const Curve& curve) {
  const double half = best_gbps(curve) / 2;
  // The measured time minus the time at half of the best bandwidth. We want the size where it is 0.
  const auto lag = [&](Point point) { return point.bytes / point.gbps - point.bytes / half; };
  for (std::size_t i = 1; i < curve.size(); ++i) {
    const Point below = curve[i - 1], above = curve[i];
    if (lag(below) > 0 && lag(above) <= 0) {
      return below.bytes + (above.bytes - below.bytes) * lag(below) / (lag(below) - lag(above));
    }
  }
  return std::nullopt;
}

// Returns the largest size whose bandwidth is closer to the best bandwidth than to the last one.
// Returns nothing if those two are within 15% of each other.
inline std::optional<double> largest_cached_bytes(const Curve& curve) {
  const double cached = best_gbps(curve), uncached = curve.back().gbps;
  std::optional<double> largest;
  for (const Point& point : curve) {
    if (cached > 1.15 * uncached && point.gbps > (cached + uncached) / 2) largest = point.bytes;
  }
  return largest;
}

inline std::string size_text(std::optional<double> bytes) {
  return bytes ? stopwatch::bytes_text(std::llround(*bytes)) : "none of the measured sizes";
}
