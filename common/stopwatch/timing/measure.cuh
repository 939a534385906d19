// stopwatch::measure: lessons 01 to 04 in one function. docs/method.md gives the reasons.
#pragma once

#include "stopwatch/timing/measurement.hpp"
#include "stopwatch/verify/check.hpp"

namespace stopwatch {

struct Settings {
  Cache cache = Cache::cold;
  std::optional<std::size_t> repeats{};  // Empty: until the median is steady or 0.1 s is spent.
  cudaStream_t stream = nullptr;         // The stream that the work is launched on.
  bool debug_build = is_debug_build;     // Set it for a kernel that another file builds with -G.
  Launch reset{};  // Queued before each launch and never timed: it restores an input that is
                   // overwritten.
};

// Verifies, warms up and times what `launch` queues on the GPU. It throws if a launch fails, and
// gives no figure if `check` finds the output wrong.
Measurement measure(const Launch& launch, const Work& work, const Settings& settings = {},
                    const Check& check = {});

// The baseline: a device-to-device copy that reads half of `bytes` and writes the other half.
Measurement measure_memcpy(std::uint64_t bytes, const Settings& settings = {});

// For code that has finished when it returns, on the host's wall clock. It needs no GPU.
Measurement measure_on_host(const Launch& run, const Work& work, const Settings& settings = {},
                            const Check& check = {});

}  // namespace stopwatch
