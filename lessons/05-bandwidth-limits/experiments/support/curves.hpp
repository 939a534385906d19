// Reads the landmarks off a sweep. This needs no GPU.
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

// The size at which the rate first reaches half of its best. Between two points it takes the
// time to grow in a straight line, as a fixed cost and a steady rate would make it.
inline std::optional<double> half_rate_bytes(const Curve& curve) {
  const double half = best_gbps(curve) / 2;
  // The time taken, less what half the best rate would take. It is zero at the size that we seek.
  const auto lag = [&](Point point) { return point.bytes / point.gbps - point.bytes / half; };
  for (std::size_t i = 1; i < curve.size(); ++i) {
    const Point below = curve[i - 1], above = curve[i];
    if (lag(below) > 0 && lag(above) <= 0) {
      return below.bytes + (above.bytes - below.bytes) * lag(below) / (lag(below) - lag(above));
    }
  }
  return std::nullopt;
}

// The largest size whose rate is still nearer to the best than to the last. There is no edge if
// those two are within 15%.
inline std::optional<double> edge_bytes(const Curve& curve) {
  const double cached = best_gbps(curve), uncached = curve.back().gbps;
  std::optional<double> edge;
  for (const Point& point : curve) {
    if (cached > 1.15 * uncached && point.gbps > (cached + uncached) / 2) edge = point.bytes;
  }
  return edge;
}

inline std::string size_text(std::optional<double> bytes) {
  return bytes ? stopwatch::bytes_text(std::llround(*bytes)) : "no size in the sweep";
}
