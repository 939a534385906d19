// Tests the parts of the layer timing that need no GPU: statistics, traces and warnings.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "stopwatch/timing/cupti_tracer.hpp"
#include "stopwatch/timing/measurement.hpp"

using namespace stopwatch;
using doctest::Approx;

namespace {

// Skewed, as real timings are. Their true median is 100.
std::vector<double> timings(std::mt19937_64& random, std::size_t count, double sigma = 0.5) {
  std::lognormal_distribution<double> distribution(std::log(100.0), sigma);
  std::vector<double> us(count);
  for (double& one : us) one = distribution(random);
  return us;
}

const Device gpu{.peak_gbps = 1000, .l2_bytes = 50 << 20};

// 800 GB/s, with far more data than the L2 cache holds and far more time than the timer overhead.
Measurement without_warnings() {
  return {.time = {.samples = 20, .median_us = 1000, .spread_percent = 1},
          .work = {.bytes_read = 800'000'000},
          .floor_us = 3,
          .clock_mhz = 1900};
}

std::vector<std::string> only(const char* warning) { return {warning}; }

}  // namespace

TEST_CASE("a summary matches known values") {
  const Summary odd = summarise({40, 10, 30, 20, 100});
  CHECK(odd.samples == 5);
  CHECK(odd.min_us == 10);
  CHECK(odd.median_us == 30);
  CHECK(odd.mean_us == 40);
  CHECK(odd.spread_percent == Approx(100.0 * (40 - 20) / 30));
  CHECK(summarise({1, 2, 3, 10}).median_us == 2.5);
  CHECK(summarise({1, 2, 3, 10}).spread_percent == Approx(100 * (4.75 - 1.75) / 2.5));
  double next = 0;
  CHECK(sample(3, [&] { return ++next; }).median_us == 2);
}

TEST_CASE("too few samples give NaN, not zero") {
  CHECK(std::isnan(summarise({}).median_us));
  CHECK(std::isnan(summarise({7}).spread_percent));
  CHECK(std::isnan(summarise({0, 0, 0}).spread_percent));
}

TEST_CASE("property: sampling until the median is stable ends within 0.5% of the true median") {
  CHECK_FALSE(median_is_steady(std::vector<double>(19, 5.0)));
  CHECK(median_is_steady(std::vector<double>(20, 5.0)));
  std::mt19937_64 random(6);
  int close = 0;
  for (int round = 0; round < 100; ++round) {
    REQUIRE_FALSE(median_is_steady(timings(random, 50)));
    std::vector<double> us;
    while (!median_is_steady(us))
      std::ranges::copy(timings(random, 10, 0.02), std::back_inserter(us));
    if (std::abs(summarise(us).median_us - 100) < 0.5) ++close;
  }
  CHECK(close >= 95);
}

TEST_CASE(
    "a traced sample spans only the work between its boundaries, without the timer's kernels") {
  const auto at = [](const char* name, double start_us, double end_us) {
    return GpuActivity{name, start_us, end_us};
  };
  const std::vector<GpuActivity> traced = {
      at("reset", 0, 5),   at("a::mark", 6, 7),   at("delay", 8, 50),   at("long", 51, 70),
      at("short", 52, 55), at("a::mark", 71, 72), at("reset", 73, 80),  at("a::mark", 81, 82),
      at("delay", 83, 90), at("a::mark", 91, 92), at("a::mark", 93, 94)};
  CHECK(spans_between(traced, "mark", 1) == std::vector<double>{19, 0});
}

TEST_CASE("each warning has its own cause") {
  Measurement result = without_warnings();
  Conditions conditions{.fastest_clock_mhz = 1980};
  std::vector<std::string> expected;
  SUBCASE("none") {}
  SUBCASE("above the theoretical bandwidth") {
    result.work.bytes_written = 300'000'000;
    expected = only(warning::above_peak);
  }
  SUBCASE("a 16 MiB fill") {
    result.work = {.bytes_written = 16 << 20};
    expected = only(warning::fits_in_cache);
  }
  SUBCASE("many passes over 4 MiB") {
    result.work.footprint = 4 << 20;
    expected = only(warning::fits_in_cache);
  }
  SUBCASE("debug build") {
    conditions.debug_build = true;
    expected = only(warning::debug_build);
  }
  SUBCASE("device memory is full under WDDM") {
    conditions.may_use_host_memory = true;
    expected = only(warning::host_memory_fallback);
  }
  SUBCASE("noisy while throttling") {
    result.time.spread_percent = 6;
    result.gpu.throttling = "power limit";
    expected = {warning::noisy_clock,
                "The driver reports throttling. The reason is: power limit (lesson 04)."};
  }
  SUBCASE("noisy") {
    result.time.spread_percent = 6;
    expected = only(warning::noisy);
  }
  SUBCASE("clock throttling") {
    result.clock_mhz = 1700;
    expected = only(warning::clock_throttling);
  }
  SUBCASE("near the timer overhead") {
    result.time.median_us = 14;
    result.work = {};
    expected = only(warning::near_timer_overhead);
  }
  SUBCASE("the host was late") {
    conditions.host_was_late = true;
    expected = only(warning::includes_host_time);
  }
  CHECK(warnings_for(result, gpu, conditions) == expected);
}

TEST_CASE("the state of the GPU gives warnings") {
  Measurement result = without_warnings();
  result.gpu.is_shared = true;
  CHECK(warnings_for(result, gpu, {}) == only(warning::shared_gpu));
  result.gpu = {.throttling = throttling_reasons(0x04)};
  CHECK(warnings_for(result, gpu, {}) ==
        only("The driver reports throttling. The reason is: power limit (lesson 04)."));
  CHECK(throttling_reasons(0x20) == "temperature limit");
  CHECK(throttling_reasons(0x08 | 0x40 | 0x80) == "power limit and temperature limit");
  CHECK(throttling_reasons(0x01 | 0x02 | 0x10 | 0x100) == "");
}

TEST_CASE("a rested time gets a warning if a sustained one is likely to be longer") {
  const Device h100{.peak_gbps = 3352, .l2_bytes = 50 << 20, .multiprocessors = 132};
  const auto warnings = [&](double us, const Work& work, double sustained_seconds = 0) {
    return warnings_for({.time = {.median_us = us},
                         .work = work,
                         .cache = Cache::cold,
                         .clock_mhz = 1980,
                         .timer = TimeSource::events,
                         .sustained_seconds = sustained_seconds},
                        h100, {});
  };
  const Work product{.operations = std::uint64_t{2} << 39};
  CHECK(warnings(1419, product) == only(warning::rested_clock));
  CHECK(warnings(1695, product, 2).empty());
  CHECK(warnings(100'000, product).empty());
  CHECK(warnings(20.2, {32 << 20, 32 << 20}) == only(warning::rested_cache));
  CHECK(warnings(200, {32 << 20, 32 << 20}).empty());
  CHECK(warnings(350, {512 << 20, 512 << 20}).empty());
}
