#include <doctest/doctest.h>

#include <complex>
#include <limits>

#include "stopwatch/study/verdict.hpp"
#include "stopwatch/verify/compare.hpp"

using namespace stopwatch;

namespace {

Rounds rounds(double first_us, double second_us, double spread_percent) {
  return {Summary{.median_us = first_us, .spread_percent = spread_percent},
          Summary{.median_us = second_us, .spread_percent = spread_percent}};
}

}  // namespace

TEST_CASE("a verdict names the slowest limit, and says bound only for a time near it") {
  const Limits streaming{.floor_us = 3, .launch_us = 3, .memory_us = 100, .arithmetic_us = 10};
  CHECK(verdict_for(110, streaming).text == "memory-bound");
  CHECK(verdict_for(110, streaming).share == doctest::Approx(100.0 / 110));
  CHECK(verdict_for(95, streaming).is_possible);
  CHECK(verdict_for(250, streaming).text == "2.50x slower than the memory limit");
  CHECK(verdict_for(110, {3, 3, 10, 100}).text == "compute-bound");
  CHECK(verdict_for(5, {3, 3, 4.5, 3}).text == "launch-bound");
  CHECK(verdict_for(130, {3, 100, 40, 3}).text == "launch-bound");
  CHECK(verdict_for(300, {3, 3, 4.5, 3}).text == "66.7x slower than the launch limit");
}

TEST_CASE("an impossibly short time is reported as impossible, not as launch-bound") {
  const Verdict missed = verdict_for(3.1, {3, 3, 100, 10});
  CHECK(missed.text == "faster than the memory limit allows");
  CHECK_FALSE(missed.is_possible);
  CHECK_FALSE(verdict_for(3.5, {3, 104, 3.6, 3}).is_possible);
}

TEST_CASE("an omitted count sets no limit, and a missing time gets no verdict") {
  CHECK(verdict_for(100, {3, 3, 100, no_figure}).limit == "memory");
  CHECK(verdict_for(100, {3, 3, no_figure, 100}).limit == "arithmetic");
  CHECK(verdict_for(4, {3, 3, no_figure, no_figure}).limit == "launch");
  CHECK(verdict_for(no_figure, {3, 3, 100, 10}).text == "");
}

TEST_CASE("a difference must exceed the spreads, the drift, 1% and the event resolution") {
  CHECK(gap_between(rounds(100, 100, 1), rounds(103, 103, 1)).is_real());
  CHECK(gap_between(rounds(103, 103, 1), rounds(100, 100, 1)).is_real());
  CHECK_FALSE(gap_between(rounds(100, 100, 2), rounds(103, 103, 2)).is_real());
  CHECK_FALSE(gap_between(rounds(100, 104, 0), rounds(103, 103, 0)).is_real());
  CHECK_FALSE(gap_between(rounds(1000, 1000, 0), rounds(1009, 1009, 0)).is_real());
  CHECK_FALSE(gap_between(rounds(4, 4, 0), rounds(4.4, 4.4, 0)).is_real());
  CHECK_FALSE(gap_between(rounds(100, 100, no_figure), rounds(900, 900, no_figure)).is_real());
}

TEST_CASE("a tolerance is relative plus absolute, and rejects NaN and an unexpected infinity") {
  const Tolerance loose{.relative = 0.01, .absolute = 0.5};
  CHECK(loose(101.4F, 100.0F));
  CHECK_FALSE(loose(101.6F, 100.0F));
  CHECK(loose(99U, 100U));
  constexpr double nan = no_figure, infinity = std::numeric_limits<double>::infinity();
  CHECK_FALSE(loose(nan, 1.0));
  CHECK_FALSE(loose(nan, nan));
  CHECK_FALSE(loose(1.0, infinity));
  CHECK(loose(infinity, infinity));
  CHECK_FALSE(Tolerance{}(INT64_MAX - 1, INT64_MAX));
}

TEST_CASE("any type is compared and shown") {
  struct Pair {
    std::uint8_t a, b;
  };
  CHECK(Tolerance{}(Pair{1, 2}, Pair{1, 2}));
  CHECK_FALSE(Tolerance{}(Pair{1, 2}, Pair{1, 3}));
  CHECK_THROWS_WITH(Tolerance{.absolute = 1}(Pair{}, Pair{}),
                    doctest::Contains("Pass a comparison function"));
  CHECK(mismatch_text(7, Pair{1, 171}, Pair{1, 3}, 5) ==
        "row 1, column 2 is the bytes 01 ab and should be the bytes 01 03");
  CHECK(mismatch_text(7, std::int8_t{-1}, std::int8_t{65}) ==
        "element 7 is -1 and should be 65: it was never written");
  CHECK(mismatch_text(0, std::complex(1.0, 2.0), std::complex(1.0, 3.0)) ==
        "element 0 is (1,2) and should be (1,3)");
  struct Padded {
    float value;
    char tag;
  };
  CHECK(mismatch_text(0, Padded{}, Padded{}).ends_with("(a struct with padding needs operator==)"));
  struct Meters {
    double value;
    explicit operator float() const { return static_cast<float>(value); }
    explicit operator double() const { return value; }
  };
  CHECK_FALSE(Tolerance{}(Meters{1.00000001}, Meters{1}));
  CHECK(mismatch_text(0, 1 + 0x1p-52, 1.0) == "element 0 is 1.0000000000000002 and should be 1");
}
