#include "stopwatch/timing/measure.cuh"

#include <map>

#include "stopwatch/core/probes.cuh"
#include "stopwatch/verify/verify.cuh"

namespace stopwatch {
namespace {

Measurement verify_once(const Launch& launch, const Work& work, const Settings& settings,
                        const Check& check) {
  if (!check) return {.work = work};
  const std::string fault = check([&] {
    if (settings.reset) settings.reset();
    launch();
  });
  return {.work = work, .correct = fault.empty(), .fault = fault};
}

// Verifies, warms up for 10 ms, and takes samples. If the output is wrong, nothing is timed.
Measurement verify_and_sample(const Launch& launch, const Work& work, const Settings& settings,
                              const Check& check, const std::function<double()>& take_sample_us) {
  Measurement result = verify_once(launch, work, settings, check);
  if (!result.fault.empty() || on_emulator) return result;
  const auto once_us = [&] {
    if (settings.reset) settings.reset();
    return take_sample_us();
  };
  const double warm_at = now_us() + 10e3;
  do {
    once_us();
  } while (now_us() < warm_at);

  std::vector<double> us;
  const double deadline = now_us() + 100e3;
  const auto enough = [&] {
    if (settings.repeats) return us.size() >= *settings.repeats;
    return us.size() >= 5 && (now_us() > deadline || (us.size() % 10 == 0 && median_is_steady(us)));
  };
  while (!enough()) us.push_back(once_us());
  result.time = summarise(us);
  return result;
}

}  // namespace

Measurement measure(const Launch& launch, const Work& work, const Settings& settings,
                    const Check& check) {
  if (on_emulator) return verify_once(launch, work, settings, check);  // Nothing is timed there.
  const Device device = current_device();
  thread_local std::map<int, double> fastest_clocks;  // Per GPU, since the program started.
  double& fastest_mhz = fastest_clocks[current_device_index()];
  fastest_mhz = std::max(fastest_mhz, gpu_clock_mhz());

  EventTimer timer(settings.cache, settings.stream);
  int lateness = 0;  // Positive if the host was late in more than half of the samples.
  Measurement result = verify_and_sample(launch, work, settings, check, [&] {
    const double us = timer.sample_us(launch);
    lateness += timer.host_was_late() ? 1 : -1;
    return us;
  });
  result.cache = settings.cache;
  if (!result.fault.empty()) return result;

  result.clock_mhz = gpu_clock_mhz();
  const Launch nothing = [&] { empty_kernel<<<1, 1, 0, settings.stream>>>(); };
  result.floor_us = sample(9, [&] { return timer.sample_us(nothing); }).median_us;
  result.warnings = warnings_for(result, device,
                                 {.debug_build = settings.debug_build,
                                  .host_was_late = lateness > 0,
                                  .fastest_clock_mhz = fastest_mhz});
  return result;
}

Measurement measure_memcpy(std::uint64_t bytes, const Settings& settings) {
  if (on_emulator) return {};
  require_device_memory(bytes);
  const DeviceArray<std::uint8_t> from((bytes + 1) / 2);
  const DeviceArray<std::uint8_t> to(from.size());
  fill(from.span(), Random<std::uint8_t>{});
  const Launch copy = [&] {
    STOPWATCH_CHECK(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDeviceToDevice,
                                    settings.stream));
  };
  return measure(copy, {.bytes_read = from.bytes(), .bytes_written = to.bytes()}, settings,
                 matches(to.span(), Random<std::uint8_t>{}));
}

Measurement measure_on_host(const Launch& run, const Work& work, const Settings& settings,
                            const Check& check) {
  Measurement result = verify_and_sample(run, work, settings, check, [&] { return wall_us(run); });
  result.warnings = warnings_for(result, {}, {.debug_build = settings.debug_build});
  return result;
}

}  // namespace stopwatch
