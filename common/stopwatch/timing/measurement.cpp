#include "stopwatch/timing/measurement.hpp"

namespace stopwatch {

std::vector<std::string> warnings_for(const Measurement& result, const Device& device,
                                      const Conditions& conditions) {
  const Work& work = result.work;
  const std::uint64_t footprint = work.footprint != 0 ? work.footprint : work.bytes();
  std::vector<std::string> found;
  if (result.gbps() > device.peak_gbps) found.emplace_back(warning::above_peak);
  if (footprint != 0 && footprint <= device.l2_bytes) found.emplace_back(warning::fits_in_cache);
  if (conditions.debug_build) found.emplace_back(warning::debug_build);
  if (result.time.spread_percent > 5) found.emplace_back(warning::noisy);
  if (result.clock_mhz < 0.95 * conditions.fastest_clock_mhz) {
    found.emplace_back(warning::clock_throttling);
  }
  if (result.time.median_us < 5 * result.floor_us) found.emplace_back(warning::near_timer_overhead);
  if (conditions.host_was_late) found.emplace_back(warning::includes_host_time);
  return found;
}

}  // namespace stopwatch
