#include <doctest/doctest.h>

#include <complex>
#include <limits>

#include "stopwatch/course/goals.hpp"
#include "stopwatch/study/conclusions.hpp"
#include "stopwatch/study/counts.hpp"
#include "stopwatch/verify/compare.hpp"
#include "testing/runners/process.hpp"

using namespace stopwatch;
using runners::contains;

namespace {

Rounds rounds(double first_us, double second_us, double spread_percent) {
  return {Summary{.median_us = first_us, .spread_percent = spread_percent},
          Summary{.median_us = second_us, .spread_percent = spread_percent}};
}

detail::CandidateResult timed(const char* name, double us, const Limits& limits) {
  return {name, {.time = {.median_us = us}}, rounds(us, us, 1), limits};
}

using Candidates = std::vector<detail::CandidateResult>;

struct Gpu : Device {
  int major = 0;  // Of its compute capability.
};

Gpu gpu_with(int major, int sms, double rated_mhz, std::size_t l2_kib, double memory_mhz,
             int bus_bits) {
  return {{.peak_gbps = memory_peak_gbps(memory_mhz, bus_bits),
           .l2_bytes = l2_kib << 10,
           .multiprocessors = sms,
           .rated_mhz = rated_mhz},
          major};
}

// The facts that CUDA reports. The last four are from published deviceQuery output.
const std::vector<Gpu> gpus = {gpu_with(9, 132, 1980, 51'200, 2619, 5120),     // H100
                               gpu_with(9, 132, 1980, 61'440, 3201, 6016),     // H200
                               gpu_with(7, 40, 1590, 4096, 5001, 256),         // T4
                               gpu_with(8, 28, 1777, 2304, 7501, 192),         // RTX 3060
                               gpu_with(8, 128, 2520, 73'728, 10'501, 384),    // RTX 4090
                               gpu_with(12, 170, 2407, 98'304, 14'001, 512)};  // RTX 5090
const Gpu& h100 = gpus[0];

// The limits of the recorded runs: a copy reaches 92% of the peak, and fp32 has 128 units per SM.
Limits limits_of(const Work& work, const Gpu& gpu = h100, Cache cache = Cache::cold) {
  const double fp32_per_us = 2 * 128 * gpu.multiprocessors * gpu.rated_mhz;
  const double copy_us = static_cast<double>(work.bytes()) / (0.92 * gpu.peak_gbps) / 1e3;
  return {.floor_us = 3.2,
          .launch_us = 3.2,
          .memory_us = std::max(copy_us, 3.7),
          .arithmetic_us = 3.2 + static_cast<double>(work.operations) / fp32_per_us,
          .shortest_us = shortest_possible_us(work, gpu, cache),
          .shortest_arithmetic_us = shortest_arithmetic_us(work, Arithmetic::fp32, gpu, gpu.major),
          .peak_us = time_at_peak_us(work, gpu, cache)};
}

// The candidates "a", "b" and so on of a study on the H100, after their counts were questioned.
Candidates studied(const Work& work, const detail::ArrayTraffic& arrays,
                   const std::vector<double>& times_us) {
  Candidates all;
  for (const double us : times_us) {
    const std::string name(1, static_cast<char>('a' + all.size()));
    all.push_back(timed(name.c_str(), us, limits_of(work)));
    all.back().measured.work = work;
  }
  detail::question_counts(all, arrays);
  return all;
}

bool is_judged(const detail::CandidateResult& one) { return one.verdict().share > 0; }

bool is_queried(const detail::CandidateResult& one) {
  return std::ranges::any_of(one.measured.warnings,
                             [](auto& text) { return text.starts_with("Check the byte count"); });
}

constexpr std::uint64_t n = 52'428'800;  // The floats per array of lesson 12.
const detail::ArrayTraffic saxpy_arrays{.bytes = 12 * n, .elements = 3 * n};
const detail::ArrayTraffic copy_arrays{.bytes = 8 * n, .elements = 2 * n, .proven_writes = 4 * n};
const detail::ArrayTraffic sum_arrays{.bytes = 4 * n + 4, .elements = n + 1, .proven_writes = 4};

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

TEST_CASE("a time is impossible only if the data beyond the L2 cache cannot move in it") {
  const Device gpu{.peak_gbps = 1000, .l2_bytes = 50'000'000};
  CHECK(shortest_possible_us({.bytes_read = 1'050'000'000}, gpu, Cache::cold) == 1000);
  CHECK(shortest_possible_us({600'000'000, 450'000'000}, gpu, Cache::warm) == 1000);
  CHECK(shortest_possible_us({8'000'000, 4'000'000}, gpu, Cache::cold) == 0);
  CHECK(shortest_possible_us({50'000'000, 50'000'000}, gpu, Cache::warm) == 0);
  CHECK(shortest_possible_us({.bytes_read = 900'000'000, .footprint = 60'000'000}, gpu,
                             Cache::cold) == 10);

  const Limits large{.floor_us = 3, .launch_us = 3, .memory_us = 1150, .shortest_us = 1000};
  CHECK(verdict_for(1001, large).text == "memory-bound");
  CHECK_FALSE(verdict_for(999, large).is_possible);
  const Limits slow_copy{.floor_us = 3, .launch_us = 3, .memory_us = 12, .shortest_us = 0};
  CHECK(verdict_for(7, slow_copy).text == "memory-bound");
  CHECK(verdict_for(7, slow_copy).is_possible);
}

TEST_CASE("arithmetic that the compiler removed is impossible on every GPU") {
  const Work work{.operations = std::uint64_t{160'000} << 20};
  for (const Gpu& gpu : gpus) {
    const Verdict verdict = verdict_for(3.88, limits_of(work, gpu));
    CHECK(verdict.text == "faster than the arithmetic limit allows");
    CHECK_FALSE(verdict.is_possible);
    CHECK(contains(verdict.footnote, "compiler probably removed"));
  }
  for (const Arithmetic kind : {Arithmetic::fp64, Arithmetic::int32}) {
    CHECK(shortest_arithmetic_us(work, kind, h100, 9) > 3.88);
  }
  const Candidates all = studied(work, {.has_unchecked_output = true}, {3.88, 2600});
  CHECK_FALSE(contains(detail::conclusions(all), "as fast as"));
  CHECK_FALSE(detail::within_limits_claim({}, all).held);
  CHECK(all[1].verdict().text == "compute-bound");
  // If the values are checked, the work was done. So the count is wrong, for both candidates.
  CHECK_FALSE(is_judged(studied(work, {}, {3.88, 2600})[1]));
}

TEST_CASE("the peak of each GPU's Tensor Cores is possible") {
  // The theoretical TOPS of the smallest data type above one bit, with sparsity if the GPU has it.
  const double tera_operations[] = {3958, 3958, 260, 408, 2643, 3352};
  const Work work{.operations = 1'000'000'000'000};
  for (std::size_t k = 0; k < gpus.size(); ++k) {
    const Limits limits = limits_of(work, gpus[k]);
    CHECK(verdict_for(1e6 / tera_operations[k], limits).is_possible);
  }
  const Device b200{.multiprocessors = 148, .rated_mhz = 1965};
  CHECK(shortest_arithmetic_us(work, Arithmetic::fp32, b200, 10) < 1e6 / 20'000);
  CHECK(shortest_arithmetic_us(work, Arithmetic::fp64, h100, 9) < 1e6 / 67);
  CHECK(std::isnan(shortest_arithmetic_us(work, Arithmetic::fp32, {}, 0)));
}

TEST_CASE("unchecked arithmetic that is faster than its measured limit is not compared") {
  const Work work{.operations = std::uint64_t{1600} << 20};
  const Candidates unchecked = studied(work, {.has_unchecked_output = true}, {3.88, 30});
  CHECK(unchecked[0].verdict().is_possible);
  CHECK(unchecked[0].measured.warnings == std::vector<std::string>{warning::may_skip_work});
  CHECK_FALSE(contains(detail::conclusions(unchecked), "as fast as"));
  CHECK(detail::grid_note_of(unchecked[0], {unchecked[0]}) == "");
  CHECK(
      contains(detail::conclusions(studied(work, {}, {3.88, 30})), "'a' is 7.73x as fast as 'b'"));
}

TEST_CASE("a byte count above the theoretical bandwidth gives no verdict to any candidate") {
  for (const Gpu& gpu : gpus) {
    const Work work{4 * gpu.l2_bytes, 4 * gpu.l2_bytes};
    const Limits limits = limits_of(work, gpu);
    for (const double share : {1.01, 1.08}) {
      const Verdict verdict = verdict_for(limits.peak_us / share, limits);
      CHECK(verdict.is_possible);
      CHECK(verdict.text.starts_with("not judged"));
      CHECK(std::isnan(verdict.share));
    }
    CHECK(verdict_for(limits.peak_us / 0.98, limits).text == "memory-bound");
  }
  for (const Work& too_high : {Work{5 * n, 4 * n + n / 2}, Work{16 * n, 16 * n}}) {
    const Candidates all = studied(too_high, copy_arrays, {136, 530});
    CHECK_FALSE(is_judged(all[0]));
    CHECK_FALSE(is_judged(all[1]));
    CHECK_FALSE(all[1].verdict().is_slow);
  }
  const Candidates cached = studied({4 * n, 4 * n}, copy_arrays, {120, 530});
  CHECK_FALSE(is_queried(cached[0]));
  CHECK(cached[1].verdict().is_slow);  // The arrays confirm the count.
}

TEST_CASE("data in the L2 cache can be faster than the theoretical bandwidth") {
  for (const Gpu& gpu : gpus) {
    const Work half_of_l2{gpu.l2_bytes / 4, gpu.l2_bytes / 4};
    Limits warm = limits_of(half_of_l2, gpu, Cache::warm);
    warm.launch_us = warm.floor_us = 0.1;
    CHECK(verdict_for(warm.memory_us / 2, warm).text == "memory-bound");
  }
  // The copy is as far above the peak as the kernel, because the cache holds all of its writes.
  CHECK(verdict_for(35, {.launch_us = 3, .memory_us = 36, .shortest_us = 0, .peak_us = 64}).text ==
        "memory-bound");
}

TEST_CASE("elements that are given as bytes get a query and no verdict") {
  const auto check_refused = [](const Candidates& all) {
    for (const detail::CandidateResult& one : all) {
      CHECK(is_queried(one));
      CHECK_FALSE(is_judged(one));
    }
  };
  const Candidates saxpy = studied({2 * n, n}, saxpy_arrays, {222, 988});
  check_refused(saxpy);
  CHECK(contains(saxpy[0].measured.warnings[0], "it is 150 MiB, but"));
  CHECK(contains(saxpy[0].measured.warnings[0], "moves 600 MiB"));
  CHECK(contains(detail::conclusions(saxpy), "'a' is 4.45x as fast as 'b'"));
  check_refused(studied({n, n}, copy_arrays, {169}));
  check_refused(studied({n, 1}, sum_arrays, {70}));
  check_refused(studied({2 * n, 2 * n}, copy_arrays, {169}));  // The wrong element size.
  check_refused(studied({4 * n, 0}, copy_arrays, {169}));      // No writes.
  check_refused(studied({1000, 1000}, {8000, 2000, 4000}, {3.7}));
}

TEST_CASE("a count that can be right keeps its verdict, and gets a query only without evidence") {
  const auto outcome = [](const Candidates& all) {
    return concat(is_judged(all[0]) ? "judged" : "not judged",
                  is_queried(all[0]) ? ", queried" : "");
  };
  CHECK(outcome(studied({8 * n, 4 * n, 2 * n}, saxpy_arrays, {222, 988})) == "judged");
  CHECK(outcome(studied({8 * n, 0}, copy_arrays, {530})) == "judged");
  // A quarter of the input, which has as many bytes as the whole has elements.
  CHECK(outcome(studied({n, 4}, sum_arrays, {20, 400})) == "judged");
  CHECK(outcome(studied({n, 4}, sum_arrays, {40})) == "judged");
  CHECK(outcome(studied({n, 4, 0, n}, sum_arrays, {400})) == "judged");
  CHECK(outcome(studied({n / 8, 4}, sum_arrays, {400})) == "judged, queried");
  // The input is read three times.
  CHECK(outcome(studied({12 * n, 4, 0, 4 * n}, sum_arrays, {210})) == "judged");
  CHECK(outcome(studied({12 * n, 4}, sum_arrays, {210})) == "judged, queried");
  // The scratch array is written and read.
  CHECK(outcome(studied({8 * n, 8 * n}, {8 * n, 2 * n, 4 * n, 4 * n}, {280})) == "judged");
  // A hundred passes over data in the L2 cache.
  const Candidates passes = studied({400 << 20, 4, 0, 4 << 20}, {4 << 20, 1 << 20, 4}, {53, 400});
  CHECK(passes[0].verdict().is_possible);
  CHECK(outcome({passes[1]}) == "judged");
}

TEST_CASE("the conclusions about 200 candidates describe only the fastest") {
  Candidates all;
  for (int k = 200; k > 0; --k)
    all.push_back(timed(concat("c", k).c_str(), 200.0 * k, {3, 3, 100}));
  const std::string text = detail::conclusions(all);
  CHECK(std::ranges::count(text, '\n') < 40);
  CHECK(contains(text, "'c1' is 8.00x as fast as 'c8'"));
  CHECK(contains(text, "the fastest 8 of 200"));
}

TEST_CASE("a candidate whose limit is unknown, or does not apply, is still compared") {
  const Limits fp32{3, 3, 10, 1000, 5};
  CHECK_FALSE(verdict_for(100, fp32).limit_applies);
  CHECK_FALSE(verdict_for(20, {3, 104, 3.6, no_figure, 0}).limit_applies);
  const std::vector results = {timed("tensor", 100, fp32), timed("plain", 1200, fp32),
                               timed("unknown", 200, {})};
  const std::string text = detail::conclusions(results);
  CHECK(text.find("'tensor' is 12.0x as fast as 'plain'") != std::string::npos);
  CHECK(text.find("'tensor' is 2.00x as fast as 'unknown'") != std::string::npos);
  CHECK(detail::within_limits_claim({}, results).held);
  CHECK_FALSE(contains(detail::within_limits_claim({}, results).evidence, "%"));
  CHECK_FALSE(detail::within_limits_claim({}, {timed("missed", 4, fp32)}).held);
}

TEST_CASE("a limit of the user's own takes the place of the memory and arithmetic limits") {
  const Limits pcie{.floor_us = 3, .launch_us = 3, .shortest_us = 20, .own = {"PCIe", 1000}};
  CHECK(verdict_for(1050, pcie).text == "PCIe-bound");
  CHECK_FALSE(verdict_for(1050, pcie).is_slow);
  CHECK(verdict_for(2000, pcie).text == "2.00x slower than the PCIe limit");
  CHECK(verdict_for(2000, pcie).is_slow);
  CHECK_FALSE(verdict_for(500, pcie).limit_applies);
  const Limits unknown{.shortest_us = 20};
  CHECK(verdict_for(500, unknown).text == "");
  CHECK_FALSE(verdict_for(500, unknown).is_slow);
  CHECK_FALSE(verdict_for(19, unknown).is_possible);
}

TEST_CASE("the bars show what limits the fastest candidate") {
  const auto bars = [](const Limits& limits) {
    return detail::binding_quantity({timed("wrong", no_figure, {}), timed("it", 110, limits)});
  };
  CHECK(bars({3, 3, 100, 10}) == Table::Bars::gbps);
  CHECK(bars({3, 3, 10, 100}) == Table::Bars::gflops);
  CHECK(bars({3, 100, 10, 10}) == Table::Bars::time);
  CHECK(bars({}) == Table::Bars::time);
}

TEST_CASE("the host's time is shown if it matters, and named if it is the longer one") {
  detail::CandidateResult one = timed("it", 100, {3, 90, 4});
  CHECK_FALSE(detail::host_time_matters({one}));
  one.host_us = 4;
  CHECK_FALSE(detail::host_time_matters({one}));
  one.host_us = 6;
  CHECK(detail::host_time_matters({one}));
  CHECK(detail::conclusions({one}).find("host") == std::string::npos);
  one.host_us = 180;
  CHECK(detail::conclusions({one}).find("180") != std::string::npos);
}

TEST_CASE("the best point of a sweep's row is the fastest that is possible") {
  const Limits limits{3, 3, 100, no_figure, 90};
  const std::vector row = {timed("slow", 200, limits), timed("missed", 5, limits),
                           timed("close", 101, limits), timed("best", 100, limits),
                           timed("wrong", no_figure, limits)};
  std::string notes;
  for (const detail::CandidateResult& one : row) notes += detail::grid_note_of(one, row) + ";";
  CHECK(notes == ";impossible;as fast as the best;best;;");

  detail::CandidateResult one_sample = timed("slow", 500, limits);
  for (Summary& round : one_sample.rounds) round.spread_percent = no_figure;
  CHECK(detail::grid_note_of(one_sample, row) == "");
}

TEST_CASE("a problem that only the second measurement finds is shown") {
  Measurement first{.time = {.median_us = 10}, .correct = true};
  detail::merge_second_round(first, {.time = {.median_us = 20}, .warnings = {warning::shared_gpu}});
  CHECK(first.time.median_us == 10);
  CHECK(first.warnings == std::vector<std::string>{warning::shared_gpu});
  detail::merge_second_round(first, {.correct = false});
  CHECK(first.correct == false);
}

TEST_CASE("mismatches are counted, with their largest error") {
  Mismatches wrong;
  wrong.add(4, 1.5F, 1.0);
  wrong.add(9, 1.0F, 1.25);
  CHECK(wrong.first == 4);
  CHECK(wrong.text(10) == ". 2 of 10 elements differ, and the largest error is 0.5");
  wrong.add(11, no_figure, 1.0);
  CHECK(wrong.text(20).ends_with("infinite"));
  Mismatches integers;
  integers.add(0, INT64_MAX - 1, INT64_MAX);
  CHECK(integers.largest_error == 1);
  CHECK(mismatch_text(3, 1.0, no_figure).starts_with("the expected value of element 3 is NaN"));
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
  CHECK(detail::is_close(Tolerance{}, Pair{1, 2}, Pair{1, 2}));
  CHECK_FALSE(detail::is_close(Tolerance{}, Pair{1, 2}, Pair{1, 3}));
  CHECK_THROWS_WITH(detail::is_close(Tolerance{.absolute = 1}, Pair{}, Pair{}),
                    doctest::Contains("Pass a comparison function"));
  CHECK(mismatch_text(7, Pair{1, 171}, Pair{1, 3}, 5) ==
        "row 1, column 2 is the bytes 01 ab and should be the bytes 01 03");
  CHECK(mismatch_text(7, std::int8_t{-1}, std::int8_t{65}) ==
        "element 7 is -1 and should be 65: it, or the data that it came from, was never written");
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

TEST_CASE("a goal over many sizes fails at one slow size, or at one wrong result") {
  const std::vector<Score> scores = {{"small", 96, 5}, {"large", 121}};
  CHECK(each_reaches("", "", scores, 96).held);
  CHECK_FALSE(each_reaches("", "", scores, 97).held);
  CHECK(each_reaches("", "", scores, 97).evidence == "1 of 2; the lowest is 96.0% at small");
  CHECK(never_behind("", "cub", scores).held);
  CHECK_FALSE(never_behind("", "cub", {{"slow", 96, 3}}).held);
  CHECK_FALSE(never_behind("", "cub", {{"unknown noise", 99}}).held);
  CHECK(mean_reaches("", "", {{"a", 81}, {"b", 121}}, 98).evidence == "99.0%");
  CHECK_FALSE(mean_reaches("", "", {{"a", 81}, {"b", 121}}, 100).held);

  const std::vector<Score> with_wrong = {{"fast", 200}, {"wrong"}};
  CHECK_FALSE(each_reaches("", "", with_wrong, 90).held);
  CHECK(each_reaches("", "", with_wrong, 90).evidence.ends_with("at wrong"));
  CHECK_FALSE(mean_reaches("", "", with_wrong, 90).held);
}
