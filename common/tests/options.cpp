// Tests the flags of the experiments, and the sizes that they accept.
#include "stopwatch/course/options.hpp"

#include <doctest/doctest.h>

#include <random>

#include "testing/other_locale.hpp"

using namespace stopwatch;
using doctest::Contains;

namespace {

const About plain{.name = "plain"};
const About counting{.name = "counting", .size = "elements", .repeats = true, .cache = true};
const About shaped{.name = "shaped", .size = "the matrix", .size_is_shape = true};

// Small and large values equally often.
std::uint64_t any_size(std::mt19937_64& random, unsigned bits) {
  const std::uint64_t range = std::uint64_t{1} << (1 + random() % bits);
  return 1 + random() % range;
}

}  // namespace

TEST_CASE("flags take their value after a space or an equals sign") {
  const Options options =
      parse_options(counting, {"--size=16Mi", "--repeats", "1k", "--cache", "Warm", "--device=2",
                               "--json", "-", "--csv=a=b.csv", "--require-gpu"});
  CHECK(options.size == 16U << 20);
  CHECK(options.repeats == 1000U);
  CHECK(options.cache == Cache::warm);
  CHECK(options.device == 2);
  CHECK(options.json == "-");
  CHECK(options.csv == "a=b.csv");
  CHECK(options.require_gpu);
  CHECK(parse_options(counting, {}).cache == Cache::cold);
  CHECK(parse_options(plain, {"-h"}).help);
}

TEST_CASE("a shape may arrive as several arguments") {
  for (const std::vector<std::string>& args : std::vector<std::vector<std::string>>{
           {"--size", "3", "x", "5"}, {"--size", "3x", "5"}, {"--size=3", "X5", "--require-gpu"}}) {
    CHECK(parse_options(shaped, args).shape.value_or(Shape{}).text() == "3x5");
  }
  CHECK_THROWS_AS(parse_options(shaped, {"--size", "100", "500"}), UsageError);
}

TEST_CASE("a matrix multiplication has one side or three") {
  const About matmul{.name = "matmul", .size = "the matrices", .size_is_matmul = true};
  const auto sides = [&](const char* typed) {
    const Options options = parse_options(matmul, {"--size", typed});
    return concat(options.shape.value_or(Shape{}).text(), "x", options.depth.value_or(0));
  };
  CHECK(sides("4Ki") == "4096x4096x4096");
  CHECK(sides("128 X 14,336 * 7") == "128x14336x7");
  for (const char* bad : {"3x5", "3x5x7x9", "3x5x", "3x0x7", "512,512", "2^30x1x2^30", "2^21"})
    CHECK_THROWS_AS(sides(bad), UsageError);
}

TEST_CASE("a size in bytes may have a unit, and a count of elements may not") {
  const About in_bytes{.name = "in bytes", .size = "bytes", .size_is_bytes = true};
  const auto bytes = [&](const char* typed) {
    return parse_options(in_bytes, {"--size", typed}).size;
  };
  CHECK(bytes("64MB") == 64'000'000U);
  CHECK(bytes("1.5 GiB") == 3U << 29);
  CHECK(bytes("4,096 bytes") == 4096U);
  CHECK(bytes("4B") == 4U);
  CHECK(bytes("16Mi") == 16U << 20);
  for (const char* bad : {"B", "0B", "-1MB", "1MBB", "2TiB"})
    CHECK_THROWS_AS(bytes(bad), UsageError);
  CHECK_THROWS_AS(parse_options(counting, {"--size", "64MB"}), UsageError);
}

TEST_CASE("a flag that the lesson would ignore is rejected, and is not in its help") {
  for (const char* flag : {"--size", "--repeats", "--cache"}) {
    CHECK_THROWS_WITH_AS(parse_options(plain, {flag, "1"}), Contains("is not a flag"), UsageError);
    CHECK(help_text(plain).find(flag) == std::string::npos);
    CHECK(help_text(counting).find(flag) != std::string::npos);
  }
}

TEST_CASE("bad usage names the flag, the value and what is accepted") {
  const auto rejects = [](const std::vector<std::string>& args, const char* message) {
    CHECK_THROWS_WITH_AS(parse_options(counting, args), Contains(message), UsageError);
  };
  rejects({"--size", "-5"}, "--size '-5': the value is negative. Expected 1 to 2^40");
  rejects({"--repeats", "100001"},
          "--repeats '100001': the value is too large. Expected 1 to 100000");
  rejects({"--cache", "hot"}, "--cache 'hot': unknown cache state. Expected cold");
  rejects({"--device", "-1"}, "--device '-1': the value is negative");
  rejects({"--device", "2^32"}, "--device '2^32': the value is too large");
  rejects({"--json"}, "--json '': the value is missing");
  rejects({"--json", "--csv", "a"}, "--json '': the value is missing");
  rejects({"--require-gpu=no"}, "Expected no value");
  rejects({"--size", "1", "--size", "2"}, "given twice");
  rejects({"1024"}, "'1024' is not a flag of this lesson. Its flags are --size --repeats");
}

TEST_CASE("a sustained time may have a unit, and excludes the flags that it would ignore") {
  const auto seconds = [](const char* typed) {
    return parse_options(counting, {"--sustained", typed}).sustained_seconds;
  };
  CHECK(seconds("2") == 2);
  CHECK(seconds("0.5 s") == 0.5);
  CHECK(seconds("500ms") == 0.5);
  CHECK(seconds("1min") == 60);
  CHECK_THROWS_WITH(seconds("0,5"), Contains("decimal point"));
  for (const char* bad : {"0", "-1", "nan", "inf", "3601", "2h", "s"})
    CHECK_THROWS_AS(seconds(bad), UsageError);
  for (const char* other : {"--repeats=3", "--cache=cold", "--timer=cupti"}) {
    CHECK_THROWS_WITH(parse_options(counting, {"--sustained=1", other}),
                      Contains("cannot be used"));
  }
  CHECK(parse_options(counting, {"--timer", "CUPTI"}).timer == TimeSource::cupti);
  CHECK_THROWS_WITH(parse_options(counting, {"--timer", "clock"}), Contains("unknown timer"));
}

TEST_CASE("a flag is never the value of another flag") {
  About about = counting;
  about.own_file = {"--own", "write its own file"};
  for (const std::string flag : {"--size", "--repeats", "--cache", "--sustained", "--timer",
                                 "--device", "--json", "--csv", "--own"}) {
    for (const std::string value : {"-h", "--help", "-?", "-strict"}) {
      CHECK_THROWS_WITH_AS(parse_options(about, {flag, value}), Contains("value is missing"),
                           UsageError);
      CHECK_THROWS_AS(parse_options(about, {concat(flag, "=", value)}), UsageError);
    }
  }
  CHECK_THROWS_AS(parse_options(about, {"--json", "-1"}), UsageError);
  CHECK(parse_options(about, {"--json", "./-h"}).json == "./-h");
}

TEST_CASE("numbers on the command line mean the same in every locale") {
  const testing::GermanNumbers locale;
  CHECK(parse_options(counting, {"--sustained", "1.500"}).sustained_seconds == 1.5);
  CHECK(parse_options(counting, {"--size", "1024.5k"}).size == 1'024'500U);
  CHECK_THROWS_WITH(parse_options(counting, {"--sustained", "0,5"}), Contains("decimal point"));
}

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
  for (const char* largest : {"1Ti", "1,099,511,627,776", "1.099511627776e12", "1099511627.776k"}) {
    CHECK(parse_count(largest) == max_elements);
  }
  CHECK(parse_count("512,000") == 512'000);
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
      CHECK_THROWS_WITH_AS(parse_count(text), Contains(rejection.first.c_str()), UsageError);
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
