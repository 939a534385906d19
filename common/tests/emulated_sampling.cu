// Runs the timing steps of measure() on the emulator's simulated clock, where every time is known.
#include "stopwatch/timing/sampling.cuh"
#include "testing/testing.cuh"
#include "timeline.hpp"

using namespace stopwatch;
using testing::warns;

namespace {

struct TwoStreams {
  TwoStreams() { emulator::timeline::show_times(); }
  [[nodiscard]] Measurement time(const Launch& launch, Settings settings = {}) const {
    settings.cache = Cache::warm;
    settings.stream = timed;
    return detail::time_on_gpu(launch, {}, settings);
  }
  static void make_wait(cudaStream_t waiting, cudaStream_t first) {
    const Event done;
    CUDA_CHECK(cudaEventRecord(done, first));
    CUDA_CHECK(cudaStreamWaitEvent(waiting, done));
  }

  Stream timed{cudaStreamNonBlocking}, other{cudaStreamNonBlocking};
};

bool is_about(const Measurement& result, double us) {
  return result.time.median_us >= us && result.time.median_us < us + 40;
}

}  // namespace

// The emulator is like CUDA before 12.5: only the host can fork and join.
TEST_CASE("work on another stream is included in the time") {
  const TwoStreams s;
  for (const bool forks : {false, true}) {
    for (const bool joins : {false, true}) {
      TRYING("fork: ", forks, ", join: ", joins);
      const Measurement result = s.time([&] {
        if (forks) TwoStreams::make_wait(s.other, s.timed);
        spin<<<1, 1, 0, s.timed>>>(100);
        spin<<<1, 1, 0, s.other>>>(600);
        if (joins) TwoStreams::make_wait(s.timed, s.other);
      });
      CHECK(is_about(result, 600));
      const bool has_host_time =
          warns(result, warning::includes_host_time) || warns(result, warning::host_still_queuing);
      CHECK(has_host_time == !(forks && joins));
    }
  }
}

TEST_CASE("time_kernel includes other streams, and says when it includes host time") {
  const TwoStreams s;
  const auto warnings_of = [&](double true_us, const Launch& launch) {
    std::ostringstream warnings;
    auto* const usual = std::cerr.rdbuf(warnings.rdbuf());
    const double us = time_kernel(launch, Cache::warm, s.timed).median_us;
    std::cerr.rdbuf(usual);
    CHECK((us >= true_us && us < true_us + 40));
    return doctest::String(warnings.str().c_str());
  };
  const doctest::Contains host_time("host time");
  CHECK(warnings_of(600, [&] { spin<<<1, 1, 0, s.timed>>>(600); }) == "");
  CHECK(warnings_of(600, [&] { spin<<<1, 1, 0, s.other>>>(600); }) == host_time);
  CHECK(warnings_of(600, [&] {
          spin<<<1, 1, 0, s.timed>>>(600);
          finish_launches();
        }) == host_time);
  CHECK(warnings_of(0, [] {}) == doctest::Contains("Was any work launched?"));
}

TEST_CASE("a sustained run lasts for its time, and also includes other streams") {
  const TwoStreams s;
  for (cudaStream_t stream : {cudaStream_t{s.timed}, cudaStream_t{s.other}}) {
    Measurement result;
    const double total_us = wall_us([&] {
      result = s.time([&] { spin<<<1, 1, 0, stream>>>(200); }, {.sustained_seconds = 0.3});
    });
    CHECK((total_us > 300e3 && total_us < 350e3));
    CHECK(is_about(result, 200));
    CHECK(result.sustained_seconds == 0.3);
  }
}

TEST_CASE("the reset runs before every launch, outside the timed region, rested or sustained") {
  const TwoStreams s;
  int resets = 0, stale = 0;
  const Launch reset = [&] {
    spin<<<1, 1, 0, s.timed>>>(1000);
    resets = 1;
  };
  const Launch launch = [&] {
    spin<<<1, 1, 0, s.timed>>>(100);
    stale += 1 - std::exchange(resets, 0);
  };
  CHECK(is_about(s.time(launch, {.reset = reset}), 100));
  CHECK(is_about(s.time(launch, {.reset = reset, .sustained_seconds = 0.1}), 100));
  CHECK(stale == 0);
}

TEST_CASE("in a sustained run, each launch waits for a reset on another stream") {
  const TwoStreams s;
  int early = 0;
  const Launch reset = [&] { spin<<<1, 1, 0, s.other>>>(1000); };
  const Launch launch = [&] {
    namespace timeline = emulator::timeline;
    early += timeline::next_start_ns(s.timed) < timeline::stream_end_ns(s.other) ? 1 : 0;
    spin<<<1, 1, 0, s.timed>>>(100);
  };
  CHECK(is_about(s.time(launch, {.reset = reset, .sustained_seconds = 0.1}), 100));
  CHECK(early == 0);
}

TEST_CASE("many launches are not mistaken for a synchronization") {
  const TwoStreams s;
  const Measurement many = s.time([&] {
    for (int k = 0; k < 1000; ++k) spin<<<1, 1, 0, s.timed>>>(3);
  });
  CHECK(warns(many, warning::host_still_queuing));
  CHECK_FALSE(warns(many, warning::includes_host_time));

  const Measurement waits = s.time([&] {
    spin<<<1, 1, 0, s.timed>>>(100);
    finish_launches();
  });
  CHECK(warns(waits, warning::includes_host_time));
  CHECK_FALSE(warns(waits, warning::host_still_queuing));
}

TEST_CASE("without CUPTI, measure uses events and says so") {
  const TwoStreams s;
  const Measurement result =
      s.time([&] { spin<<<1, 1, 0, s.timed>>>(100); }, {.timer = TimeSource::cupti});
  CHECK(is_about(result, 100));
  CHECK(result.timer == TimeSource::events);
  CHECK(result.warnings.back().starts_with(
      "Timed with events and not with CUPTI, because it is missing"));
}
