// What a measurement holds, and when to doubt it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stopwatch/core/device.cuh"
#include "stopwatch/timing/statistics.hpp"

namespace stopwatch {

// True under nvcc's -G, and where the host code is not optimized.
#if defined(__CUDACC_DEBUG__) || defined(_DEBUG) || (defined(__GNUC__) && !defined(__OPTIMIZE__))
constexpr bool is_debug_build = true;
#else
constexpr bool is_debug_build = false;
#endif

// What one call of the measured code stands for.
struct Work {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t operations = 0;
  std::uint64_t footprint = 0;  // The distinct bytes, if it passes over them more than once.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_read + bytes_written; }
};

struct Measurement {
  Summary time{};
  Work work{};
  std::optional<Cache> cache{};
  std::optional<bool> correct{};  // Empty where there is no output to verify.
  std::string fault{};            // What was wrong with the output.
  double floor_us = no_figure;    // What an empty kernel reads, timed in the same way.
  double clock_mhz = no_figure;
  std::vector<std::string> warnings{};

  [[nodiscard]] double gbps() const { return billions_a_second(work.bytes()); }
  [[nodiscard]] double gflops() const { return billions_a_second(work.operations); }
  [[nodiscard]] double billions_a_second(std::uint64_t count) const {
    return count == 0 ? no_figure : static_cast<double>(count) / time.median_us / 1e3;
  }
};

namespace warning {
inline constexpr const char* above_peak =
    "Above the memory's peak: the bytes came from a cache or never moved, or the count is wrong "
    "(lesson 04).";
inline constexpr const char* fits_in_cache =
    "Fits in the L2 cache, so this is not the rate of the card's memory (lesson 04).";
inline constexpr const char* debug_build =
    "Debug build: it says nothing of the optimised code's speed (lesson 04).";
inline constexpr const char* noisy =
    "Noisy: the spread is over 5%. Is something else using the machine (lesson 04)?";
inline constexpr const char* clocks_dropped =
    "The GPU's clock dropped by over 5% during the run: heat, or a power limit (lesson 04).";
inline constexpr const char* near_floor =
    "Near the event floor, which is over a fifth of this reading (lesson 02).";
inline constexpr const char* host_in_reading =
    "The GPU waited for the host, as it does when the code synchronises or launches block "
    "(lesson 02).";
}  // namespace warning

// What else was seen while a measurement was taken.
struct Conditions {
  bool debug_build = false;
  bool host_was_late = false;
  double fastest_clock_mhz = no_figure;
};

std::vector<std::string> warnings_for(const Measurement& result, const Device& device,
                                      const Conditions& conditions);

}  // namespace stopwatch
