#include "stopwatch/timing/sustained.cuh"

#include <array>

#include "stopwatch/core/host.hpp"

namespace stopwatch::detail {

SustainedSamples sample_back_to_back(const Launch& launch, const Settings& settings,
                                     double estimate_us) {
  SustainedSamples found;
  // Events leave a short gap, so one pair encloses about 1 ms of launches. With a reset, which must
  // stay outside the events, it encloses only one.
  if (!settings.reset) found.launches_per_sample = std::clamp(1000 / estimate_us, 1.0, 100.0);

  // The host reads the oldest pair while three later samples keep the GPU busy.
  struct EventPair {
    Event start, stop;
  };
  const std::array<EventPair, 4> pairs;
  const double end = now_us() + settings.sustained_seconds * 1e6;
  const double halfway = end - settings.sustained_seconds * 1e6 / 2;
  int lateness = 0;
  for (std::size_t k = 0; now_us() < end || found.us.size() < 5; ++k) {
    const auto& [start, stop] = pairs[k % pairs.size()];
    if (k >= pairs.size()) {
      const double us = elapsed_us(start, stop) / found.launches_per_sample;
      if (now_us() > halfway) found.us.push_back(us);
    }
    if (settings.reset) settings.reset();
    STOPWATCH_CHECK(cudaEventRecord(start, settings.stream));
    for (int i = 0; i < found.launches_per_sample; ++i) launch();
    STOPWATCH_CHECK(cudaGetLastError());
    STOPWATCH_CHECK(cudaEventRecord(stop, settings.stream));
    lateness += cudaEventQuery(start) == cudaSuccess ? 1 : -1;
  }
  finish_launches();
  found.host_was_late = lateness > 0;
  return found;
}

}  // namespace stopwatch::detail
