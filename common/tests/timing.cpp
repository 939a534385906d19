#include "stopwatch/timing/statistics.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "stopwatch/timing/cupti_tracer.hpp"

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

}  // namespace

TEST_CASE("a summary matches known values") {
  const Summary odd = summarise({40, 10, 30, 20, 100});
  CHECK(odd.samples == 5);
  CHECK(odd.min_us == 10);
  CHECK(odd.median_us == 30);
  CHECK(odd.mean_us == 40);
  CHECK(odd.spread_percent == Approx(100.0 * (40 - 20) / 30));
  CHECK(summarise({1, 2, 3, 10}).median_us == 2.5);
  double next = 0;
  CHECK(sample(3, [&] { return ++next; }).median_us == 2);
}

TEST_CASE("too few samples give NaN, not zero") {
  CHECK(std::isnan(summarise({}).median_us));
  CHECK(std::isnan(summarise({7}).spread_percent));
  CHECK(std::isnan(summarise({0, 0, 0}).spread_percent));
}

TEST_CASE("property: the median splits the samples, whatever their order and unit") {
  std::mt19937_64 random(4);
  for (int round = 0; round < 1000; ++round) {
    std::vector<double> us = timings(random, 2 + random() % 200);
    const Summary first = summarise(us);
    const auto half = static_cast<std::ptrdiff_t>(us.size() / 2);
    REQUIRE(std::ranges::count_if(us, [&](double x) { return x < first.median_us; }) == half);
    REQUIRE(std::ranges::count_if(us, [&](double x) { return x > first.median_us; }) == half);
    REQUIRE(first.min_us == std::ranges::min(us));

    std::ranges::shuffle(us, random);
    for (double& one : us) one *= 1000;
    const Summary scaled = summarise(us);
    REQUIRE(scaled.median_us == Approx(1000 * first.median_us));
    REQUIRE(scaled.mean_us == Approx(1000 * first.mean_us));
    REQUIRE(scaled.spread_percent == Approx(first.spread_percent));
  }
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
    return GpuActivity{name, start_us, end_us, 0};
  };
  const std::vector<GpuActivity> traced = {
      at("reset", 0, 5),   at("a::mark", 6, 7),   at("delay", 8, 50),   at("long", 51, 70),
      at("short", 52, 55), at("a::mark", 71, 72), at("reset", 73, 80),  at("a::mark", 81, 82),
      at("delay", 83, 90), at("a::mark", 91, 92), at("a::mark", 93, 94)};
  CHECK(spans_between(traced, "mark", 1) == std::vector<double>{19, 0});
}
