// The timing steps of measure(): warm-up, samples, timer overhead and warnings.
#pragma once

#include "stopwatch/timing/cupti_tracer.hpp"
#include "stopwatch/timing/measure.cuh"

namespace stopwatch::detail {

inline constexpr double warm_up_us = 10e3, budget_us = 100e3;

// A sustained run has no cache flush.
inline Cache cache_state(const Settings& settings) {
  return settings.sustained_seconds > 0 ? Cache::warm : settings.cache;
}

// The device memory that EventTimer allocates for the cache flush.
std::size_t flush_bytes(const Settings& settings);

// Takes settings.repeats samples. By default it takes at least 5, and stops when their median is
// stable or when now_us() passes `deadline_us`.
Summary sample_until_steady(const std::function<double()>& sample_us, const Settings& settings,
                            double deadline_us);

// Does everything that measure() does, except verification.
Measurement time_on_gpu(const Launch& launch, const Work& work, const Settings& settings);

// Traces a sample like the timed ones with CUPTI. It throws the reason if that is not possible.
std::vector<GpuActivity> trace_one_sample(const Launch& launch, const Settings& settings);

}  // namespace stopwatch::detail
