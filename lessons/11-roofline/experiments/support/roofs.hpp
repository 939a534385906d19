// The roofline model, and its chart. This needs no GPU.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <vector>

#include "stopwatch/core/text.hpp"

// `intensity` is the arithmetic intensity: FLOP per byte that must be read or written.
struct Roofs {
  double gbps = 0;
  double gflops = 0;

  [[nodiscard]] double ridge() const { return gflops / gbps; }  // Where the two roofs meet.
  [[nodiscard]] double gflops_at(double intensity) const {
    return std::min(gflops, intensity * gbps);
  }
};

// The number of fp32 multiply-adds that one SM can start per cycle. No CUDA call reports it.
constexpr int fp32_units(int major, int minor) {
  return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}

struct Mark {
  char letter = 'o';
  double intensity = 0;
  double gflops = 0;
};

// Both axes are logarithmic: a factor of two is four columns or two lines. A mark outside the chart
// is drawn on its edge. If a capital letter is already in its position, the mark moves left.
inline std::string chart(const Roofs& roofs, const std::vector<Mark>& marks) {
  constexpr int lines = 21, columns = 61;
  const auto intensity_at = [](int column) { return std::exp2(column / 4.0 - 4); };
  const auto place = [](double at, int count) {
    return std::lround(std::clamp(at, 0.0, count - 1.0));
  };
  const auto line_of = [&](double gflops) {
    return place(2 * std::log2(roofs.gflops / gflops), lines);
  };

  std::vector<std::string> grid(lines, std::string(columns, ' '));
  for (int column = 0; column < columns; ++column) {
    grid[line_of(roofs.gflops_at(intensity_at(column)))][column] = '.';
  }
  for (const auto& [letter, intensity, gflops] : marks) {
    if (!(gflops > 0)) continue;  // A kernel with a wrong result has no measurement.
    std::string& line = grid[line_of(gflops)];
    auto column = place(4 * (std::log2(intensity) + 4), columns);
    while (column > 0 && std::isupper(line[column]) != 0) --column;
    line[column] = letter;
  }

  std::ostringstream text;
  text << "The roofline: GFLOP/s (vertical) versus FLOP per byte (horizontal)\n";
  for (int line = 0; line < lines; ++line) {
    const double gflops = roofs.gflops / std::exp2(line / 2.0);
    text << std::setw(8) << (line % 4 == 0 ? stopwatch::fixed(gflops, 0) : "") << " |"
         << grid[line].erase(grid[line].find_last_not_of(' ') + 1) << '\n';
  }
  text << std::setw(10) << '+' << std::string(columns, '-') << "\n   ";
  for (int column = 0; column < columns; column += 8) text << std::setw(8) << intensity_at(column);
  return text.str() + '\n';
}
