// The roofline model, and its chart. This needs no GPU.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <vector>

#include "stopwatch/core/text.hpp"

// A kernel's intensity is its operations for each byte that must go to or from memory.
struct Roofs {
  double gbps = 0;
  double gflops = 0;

  [[nodiscard]] double ridge() const { return gflops / gbps; }  // The intensity where they meet.
  [[nodiscard]] double gflops_at(double intensity) const {
    return std::min(gflops, intensity * gbps);
  }
};

// The fp32 multiply-adds that a multiprocessor can start in a cycle. No CUDA call reports it.
constexpr int fp32_units(int major, int minor) {
  return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}

struct Mark {
  char letter = 'o';
  double intensity = 0;
  double gflops = 0;
};

// Both axes are logarithmic: four columns, or two lines, to a factor of two. A mark that is off the
// chart goes on its edge, and one whose spot holds a capital goes to the left of that.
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
    if (!(gflops > 0)) continue;  // A wrong result has no figure.
    std::string& line = grid[line_of(gflops)];
    auto column = place(4 * (std::log2(intensity) + 4), columns);
    while (column > 0 && std::isupper(line[column]) != 0) --column;
    line[column] = letter;
  }

  std::ostringstream text;
  text << "The roofline: GFLOP/s against operations a byte\n";
  for (int line = 0; line < lines; ++line) {
    const double gflops = roofs.gflops / std::exp2(line / 2.0);
    text << std::setw(8) << (line % 4 == 0 ? stopwatch::fixed(gflops, 0) : "") << " |"
         << grid[line].erase(grid[line].find_last_not_of(' ') + 1) << '\n';
  }
  text << std::setw(10) << '+' << std::string(columns, '-') << "\n   ";
  for (int column = 0; column < columns; column += 8) text << std::setw(8) << intensity_at(column);
  return text.str() + '\n';
}
