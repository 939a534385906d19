// Conditions for Claim::unless. Each function returns the reason why a claim does not apply, or an
// empty string if it does. stopwatch.cuh does not include this file.
#pragma once

#include <initializer_list>

#include "stopwatch/course/lesson.hpp"

namespace stopwatch::reason {

inline std::string when(bool is_true, const std::string& reason) { return is_true ? reason : ""; }

inline std::string first_of(std::initializer_list<std::string> reasons) {
  for (const std::string& reason : reasons) {
    if (!reason.empty()) return reason;
  }
  return "";
}

inline std::string unknown_bandwidth(const Device& gpu) {
  return when(std::isnan(gpu.peak_gbps),
              "This GPU shares the host's memory, so its theoretical bandwidth is unknown.");
}

// For the claim that fixing a bottleneck in the SMs gives `speedup`. With that bottleneck, each SM
// moves `slow_bytes` per clock cycle. The fixed kernel can reach 90% of the theoretical bandwidth.
inline std::string memory_hides(const Device& gpu, double slow_bytes, double speedup) {
  const double memory_bytes = 0.9 * 1e3 * gpu.peak_gbps / (gpu.multiprocessors * gpu.rated_mhz);
  return first_of(
      {unknown_bandwidth(gpu),
       when(memory_bytes < speedup * slow_bytes,
            concat("This GPU's memory delivers only ", fixed(memory_bytes, 1),
                   " bytes per clock cycle to each SM. The slower kernel can already move about ",
                   slow_bytes, ", so there is little to gain."))});
}

inline std::string below_power_limit(const Measurement& sustained, const Measurement& rested) {
  return when(sustained.gpu.throttling.empty() && sustained.clock_mhz > 0.95 * rested.clock_mhz,
              "This GPU did not reach its power limit: it kept its clock frequency, and reported "
              "no throttling.");
}

// `copy` is the time of a plain copy of the same data.
inline std::string small_size(const Measurement& copy) {
  return when(
      copy.time.median_us < std::fmax(10 * copy.floor_us, 30.0),
      concat("The size is small: a copy of this data takes only ", time_text(copy.time.median_us),
             ", so the fixed cost of a launch is a large part of each time."));
}

}  // namespace stopwatch::reason
