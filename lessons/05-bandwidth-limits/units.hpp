// The arithmetic behind the figures that other tools print.
#pragma once

// Memory moves the whole bus's width twice in each cycle of the clock that CUDA reports.
constexpr double peak_gbps(double clock_mhz, int bus_bits) {
  return 2 * (clock_mhz * 1e6) * (bus_bits / 8.0) / 1e9;
}

// A GB is 10^9 bytes, and a GiB is 2^30.
constexpr double in_gibps(double gbps) { return gbps * 1e9 / (1 << 30); }
