// From times to conclusions: which limit binds, and whether two times differ.
#pragma once

#include <array>
#include <string>

#include "stopwatch/timing/statistics.hpp"

namespace stopwatch {

// What the events would read if only one thing held the work back. Each includes the floor.
struct Limits {
  double floor_us = no_figure;
  double launch_us = no_figure;
  double memory_us = no_figure;
  double arithmetic_us = no_figure;
};

struct Verdict {
  std::string limit{};       // "launch", "memory" or "arithmetic". Empty if there is no figure.
  double share = no_figure;  // Of the speed that the limits allow.
  bool is_possible = true;   // False if it is too far above them to believe.
  std::string text{};
};

Verdict verdict_for(double us, const Limits& limits);

// One variant, measured twice with the others in between.
using Rounds = std::array<Summary, 2>;

struct Gap {
  double us = no_figure;
  double noise_us = no_figure;  // No figure if a round has one sample, and then no gap is real.
  [[nodiscard]] bool is_real() const { return us > noise_us; }
};

// The noise is each variant's spread plus its drift between rounds, and is at least 1% and 0.5 us.
Gap gap_between(const Rounds& a, const Rounds& b);

}  // namespace stopwatch
