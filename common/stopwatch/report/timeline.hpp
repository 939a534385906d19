// Draws a timeline as text, with one line (a lane) per activity.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

namespace stopwatch {

struct Span {
  double start_us = 0;
  double end_us = 0;
};

inline constexpr std::size_t lane_width = 80;

// Fills the span with `mark`, at least once, in a lane that represents 0 to `total_us`.
inline std::string draw(Span span, char mark, double total_us,
                        std::string lane = std::string(lane_width, '.')) {
  const auto column = [&](double us) {
    return static_cast<std::size_t>(std::round(std::clamp(us / total_us, 0.0, 1.0) * lane_width));
  };
  const std::size_t first = std::min(column(span.start_us), lane_width - 1);
  const std::size_t last = std::max(column(span.end_us), first + 1);
  return lane.replace(first, last - first, last - first, mark);
}

}  // namespace stopwatch
