#include "stopwatch/course/sizes.hpp"

#include <doctest/doctest.h>

#include <random>

using namespace stopwatch;

namespace {

std::string grouped(std::uint64_t value, const std::string& mark) {
  std::string digits = std::to_string(value);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, mark);
  return digits;
}

// Small and large values equally often.
std::uint64_t any_size(std::mt19937_64& random, unsigned bits) {
  const std::uint64_t range = std::uint64_t{1} << (1 + random() % bits);
  return 1 + random() % range;
}

}  // namespace

TEST_CASE("sizes are parsed in all their common forms") {
  for (const std::string text :
       {"10240000", "10,240,000", "10_240_000", "10'240'000", "10 240 000",
        "10\302\240240\302\240000", "1.024e7", "1.024E+07", "10.24M", "10.24 m", "10240k",
        "10,240K", "10000Ki", " 10240000\r", "+10240000", "10240000.0", "010240000"}) {
    CAPTURE(text);
    CHECK(parse_count(text) == 10'240'000);
  }
  CHECK(parse_count("1e7") == 10'000'000);
  CHECK(parse_count("16Mi") == 16'777'216);
  CHECK(parse_count(".5Gi") == 536'870'912);
  CHECK(parse_count("2^28") == 268'435'456);
  CHECK(parse_count("2 ** 28") == 268'435'456);
  CHECK(parse_count("1Ti") == max_elements);
}

TEST_CASE("the error for an invalid size gives the cause") {
  const std::vector<std::pair<std::string, std::vector<std::string>>> rejections = {
      {"zero", {"0", "0M", "0^5", "0.0"}},
      {"negative", {"-1", "-2^4"}},
      {"too large", {"2^41", "2^64", "1e30", "18446744073709551617", "9^999999999999", "1025Gi"}},
      {"not a number", {"ten", "10Q", "10MM", "1e-3", "nan", "inf", "M", "1.2.3M", "2^2^2"}},
      {"missing", {"", "2^", "1e"}},
      {"not a whole number", {"1.5", "1.0005k"}},
      {"groups of three", {"1,5M", "10,24", "1,0000", ",100", "100,", "1,000_000", "10 20"}},
      {"thousands", {"10.000", "10.240.000"}},
      {"not bytes", {"16MiB", "10MB"}},
      {"single number", {"4x4", "0x10"}}};
  for (const auto& rejection : rejections) {
    for (const std::string& text : rejection.second) {
      CAPTURE(text);
      CHECK_THROWS_WITH_AS(parse_count(text), doctest::Contains(rejection.first.c_str()),
                           UsageError);
    }
  }
}

TEST_CASE("shapes are rows by columns, or one number for a square") {
  for (const std::string text :
       {"8191x8193", "8191X8193", "8191*8193", "8191\303\2278193", " 8,191 x 8,193 "}) {
    CAPTURE(text);
    CHECK(parse_shape(text).text() == "8191x8193");
  }
  CHECK(parse_shape("2^24x2").text() == "16777216x2");
  CHECK(parse_shape("2**10*1e3").text() == "1024x1000");
  CHECK(parse_shape("8Ki").text() == "8192x8192");
  for (const std::string text : {"0x5", "5x0", "5x", "x5", "5x-1", "2x3x4", "2^32x2^32",
                                 "2^20x1048577", "10M", "100,500", "100 500", "64,128", "8,192"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_shape(text), UsageError);
  }
}

TEST_CASE("property: every spelling of a size reads back as that size") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::uint64_t n = any_size(random, 40);
    const std::string digits = std::to_string(n);
    CAPTURE(n);
    for (const char* mark : {"", ",", "_", "'", " "}) REQUIRE(parse_count(grouped(n, mark)) == n);
    REQUIRE(parse_count(concat(digits[0], ".", digits.substr(1), "0e", digits.size() - 1)) == n);
    REQUIRE(parse_count(concat(n / 1000, ".", std::to_string(1000 + n % 1000).substr(1), "k")) ==
            n);
    REQUIRE_THROWS_AS(parse_count(digits, n - 1), UsageError);
  }
}

TEST_CASE("property: a multiplied size is exact or rejected, and never overflows") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 5000; ++round) {
    const std::uint64_t a = any_size(random, 62);
    const std::uint64_t b = any_size(random, 40);
    INFO(a, " and ", b);
    if (a <= max_elements / b) {
      REQUIRE(parse_shape(concat(a, "x", b)).count() == a * b);
    } else {
      REQUIRE_THROWS_AS(parse_shape(concat(a, "x", b)), UsageError);
    }
    if (a <= max_elements >> 20) {
      REQUIRE(parse_count(concat(a, "Mi")) == a << 20);
    } else {
      REQUIRE_THROWS_AS(parse_count(concat(a, "Mi")), UsageError);
    }
  }
}

TEST_CASE("property: any text gives a size within the limits or a usage error") {
  std::mt19937_64 random(3);
  const std::string letters = "0112359.,_ ^*xeEkMGib+-\xC3\x97";
  int accepted = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (auto length = random() % 9; length > 0; --length) {
      text += letters[random() % letters.size()];
    }
    CAPTURE(text);
    try {
      const std::uint64_t count = parse_shape(text).count();
      REQUIRE((count >= 1 && count <= max_elements));
      ++accepted;
    } catch (const UsageError& error) {
      REQUIRE(std::string(error.what()) != "");
    }
  }
  CHECK(accepted > 1000);
}
