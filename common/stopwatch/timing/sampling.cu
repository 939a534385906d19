#include "stopwatch/timing/sampling.cuh"

#include <array>
#include <map>

#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/probes.cuh"

namespace stopwatch::detail {
namespace {

// Marks the start and the end of a sample in CUPTI's records.
__global__ void sample_boundary() {}

EventTimer timer_for(const Settings& settings) {
  if (uses_wddm()) require_device_memory(flush_bytes(settings), "the cache flush of a cold sample");
  return {cache_state(settings), settings.stream};
}

// The kernels that EventTimer launches before the work: the cache flush, and the delay.
int timer_kernels(const Settings& settings) { return cache_state(settings) == Cache::cold ? 2 : 1; }

// Under WDDM, NVML also counts the desktop's programs.
bool has_other_process() { return !uses_wddm() && compute_process_count() > 1; }

// The size of the part of the L2 cache that is set aside for persisting accesses. Older GPUs do not
// support them. The call then fails, which is not an error here.
std::size_t persisting_l2_bytes() {
  std::size_t bytes = 0;
  if (cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize) == cudaSuccess) return bytes;
  cudaGetLastError();
  return 0;
}

struct SustainedSamples {
  std::vector<double> us;  // The time per launch, in the second half of the run.
  int launches_per_sample = 1;
  bool host_was_late = false;  // In most samples.
};

struct EventPair {
  Event start, stop;
};

// The reset may use another stream than the work, so it needs a fork and a join too.
void reset_between_launches(const EventTimer& timer, const Launch& reset, const EventPair& events) {
  if (!timer.joins_on_gpu()) finish_launches();
  timer.enclose(events.start, reset, events.stop);
  if (!timer.joins_on_gpu()) finish_launches();
}

// Runs back to back for settings.sustained_seconds, with no pause in which the GPU could cool down.
// `estimate_us` is the approximate time of one launch.
SustainedSamples sample_back_to_back(const EventTimer& timer, const Launch& launch,
                                     const Settings& settings, double estimate_us) {
  SustainedSamples found;
  // Events leave a short gap, so one pair encloses about 1 ms of launches. With a reset, which must
  // stay outside the events, it encloses only one.
  if (!settings.reset) found.launches_per_sample = std::clamp(1000 / estimate_us, 1.0, 100.0);

  // The host reads the oldest pair while three later samples keep the GPU busy.
  const std::array<EventPair, 4> pairs;
  const EventPair around_reset;
  const double end = now_us() + settings.sustained_seconds * 1e6;
  const double halfway = end - settings.sustained_seconds * 1e6 / 2;
  int lateness = 0;
  for (std::size_t k = 0; now_us() < end || found.us.size() < 5; ++k) {
    const auto& [start, stop] = pairs[k % pairs.size()];
    if (k >= pairs.size()) {
      const double us = elapsed_us(start, stop) / found.launches_per_sample;
      if (now_us() > halfway) found.us.push_back(us);
    }
    if (settings.reset) reset_between_launches(timer, settings.reset, around_reset);
    const auto launches = [&] {
      for (int i = 0; i < found.launches_per_sample; ++i) launch();
    };
    timer.enclose(start, launches, stop);
    lateness += cudaEventQuery(start) == cudaSuccess ? 1 : -1;
  }
  finish_launches();
  found.host_was_late = lateness > 0;
  return found;
}

// One measurement. Each of the three time_... functions fills in the result in its own way.
class Sampler {
 public:
  Sampler(const Launch& launch, const Work& work, const Settings& settings)
      : settings_(settings),
        launch_(launch),
        result_{.work = work, .cache = cache_state(settings)} {}

  Measurement run() {
    thread_local std::map<int, double> fastest_clocks;  // Per GPU, since the program started.
    double& fastest_mhz = fastest_clocks[current_device_index()];
    fastest_mhz = std::fmax(fastest_mhz, gpu_clock_mhz());
    conditions_ = {.debug_build = settings_.debug_build, .fastest_clock_mhz = fastest_mhz};

    timer_.warm_up(launch_, settings_.reset);
    if (settings_.sustained_seconds > 0) {
      time_sustained();
    } else if (settings_.timer == TimeSource::events) {
      time_with_events(deadline_us_);
    } else {
      conditions_.cupti_problem = time_with_cupti();
      if (!conditions_.cupti_problem.empty()) time_with_events(now_us() + budget_us);
    }
    result_.warnings = warnings_for(result_, current_device(), conditions_);
    return result_;
  }

 private:
  void run_reset() const {
    if (settings_.reset) settings_.reset();
    finish_launches();  // The work may be on another stream than the reset.
  }

  // Call it directly after the samples, while any throttling is still active. It takes about 5 ms.
  void read_conditions() {
    result_.clock_mhz = gpu_clock_mhz();
    result_.gpu = {.throttling = throttling_reasons(throttling_bits()),
                   .is_shared = has_other_process() || timer_.gpu_is_shared(),
                   .persisting_l2_bytes = persisting_l2_bytes()};
    conditions_.may_use_host_memory = uses_wddm() && free_device_bytes() == 0;
  }

  double overhead_us() {
    const auto empty = [&] { empty_kernel<<<1, 1, 0, settings_.stream>>>(); };
    return sample(9, [&] { return timer_.sample_us(empty); }).median_us;
  }

  // If the stream is idle when the code returns, the code has waited for the GPU.
  void explain_late_host() {
    const Summary idle = sample(result_.time.median_us < 1000 ? 5 : 1, [&] {
      run_reset();
      launch_();
      const bool is_idle = cudaStreamQuery(settings_.stream) == cudaSuccess;
      finish_launches();
      return is_idle ? 1.0 : 0.0;
    });
    (idle.median_us > 0 ? conditions_.host_was_late : conditions_.host_was_queuing) = true;
  }

  // `lateness` ends up positive if the host was late in more than half of the samples.
  double event_sample_us(int& lateness) {
    const double us = timer_.sample_us(launch_);
    lateness += timer_.host_was_late() ? 1 : -1;
    return us;
  }

  void time_with_events(double deadline_us) {
    int lateness = 0;
    const auto sample_us = [&] {
      run_reset();
      return event_sample_us(lateness);
    };
    result_.timer = TimeSource::events;
    result_.time = sample_until_steady(sample_us, settings_, deadline_us);
    read_conditions();
    result_.floor_us = overhead_us();
    if (lateness > 0) explain_late_host();
  }

  void time_sustained() {
    const double estimate_us = timer_.sample_us(launch_, settings_.reset);
    const SustainedSamples samples = sample_back_to_back(timer_, launch_, settings_, estimate_us);
    read_conditions();
    result_.timer = TimeSource::events;
    result_.sustained_seconds = settings_.sustained_seconds;
    result_.time = summarise(samples.us);
    result_.floor_us = overhead_us() / samples.launches_per_sample;
    if (samples.host_was_late) explain_late_host();
  }

  // Returns the reason if CUPTI cannot time the work. The records are read only once, at the end,
  // because reading them between the samples would change the contents of a warm cache.
  std::string time_with_cupti() {
    CuptiTracer tracer;
    if (!tracer.problem().empty()) return tracer.problem();
    int lateness = 0;
    const auto sample_us = [&] {
      run_reset();
      sample_boundary<<<1, 1, 0, settings_.stream>>>();
      const double us = event_sample_us(lateness);
      sample_boundary<<<1, 1, 0, settings_.stream>>>();
      return us;
    };
    constexpr std::size_t slow_samples = 3;  // The first traced launches are slower.
    sample(slow_samples, sample_us);
    const std::size_t count =
        sample_until_steady(sample_us, settings_, now_us() + budget_us).samples;
    finish_launches();

    const std::vector<double> us =
        spans_between(tracer.take(), "sample_boundary", timer_kernels(settings_));
    if (us.size() != slow_samples + count) return "some of its records are missing";
    const Summary time = summarise({us.begin() + slow_samples, us.end()});
    if (time.min_us == 0) return "it recorded no kernel or copy";
    read_conditions();
    result_.timer = TimeSource::cupti;
    result_.time = time;
    result_.floor_us = 0;
    if (lateness > 0) explain_late_host();
    return "";
  }

  const Settings& settings_;
  const double deadline_us_ = now_us() + budget_us;
  EventTimer timer_ = timer_for(settings_);
  const Launch& launch_;
  Measurement result_;
  Conditions conditions_;
};

}  // namespace

std::size_t flush_bytes(const Settings& settings) {
  return EventTimer::flush_bytes(cache_state(settings));
}

Summary sample_until_steady(const std::function<double()>& sample_us, const Settings& settings,
                            double deadline_us) {
  std::vector<double> us;
  const auto enough = [&] {
    if (settings.repeats) return us.size() >= *settings.repeats;
    if (us.size() < 5) return false;
    return now_us() > deadline_us || (us.size() % 10 == 0 && median_is_steady(us));
  };
  while (!enough()) us.push_back(sample_us());
  return summarise(us);
}

Measurement time_on_gpu(const Launch& launch, const Work& work, const Settings& settings) {
  return Sampler(launch, work, settings).run();
}

// The first traced launches are slow, and the timer's delay grows while the host is late, so it
// takes several samples and keeps the last.
std::vector<GpuActivity> trace_one_sample(const Launch& launch, const Settings& settings) {
  CuptiTracer tracer;
  if (!tracer.problem().empty()) throw std::runtime_error(tracer.problem());
  tracer.record_local_memory();
  EventTimer timer(cache_state(settings), settings.stream);
  for (int k = 0; k < 2 || (k < 7 && timer.host_was_late()); ++k) {
    if (settings.reset) settings.reset();
    finish_launches();
    tracer.take();
    timer.sample_us(launch);
  }
  std::vector<GpuActivity> trace = tracer.take();
  const std::ptrdiff_t own = timer_kernels(settings);
  if (std::ssize(trace) <= own) throw std::runtime_error("it recorded no kernel or copy");
  trace.erase(trace.begin(), trace.begin() + own);
  return trace;
}

}  // namespace stopwatch::detail
