// Tests measure() and verification. Times get only lower bounds, from work of known duration.
#include <algorithm>

#include "testing/testing.cuh"
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

using namespace stopwatch;
using testing::warns;

namespace {

using Floats = Random<float>;

const Settings quick{.cache = Cache::warm, .repeats = 2};

void overwrite(float* at, float value) {
  CUDA_CHECK(cudaMemcpy(at, &value, sizeof value, cudaMemcpyHostToDevice));
}

// The lines are far enough apart that one load does not fetch two of them.
constexpr std::size_t lines = 256, line_words = 128;

// Times one load from each line. Testing the value makes the load finish before the clock is read.
__global__ void time_loads(const unsigned* zeros, long long* cycles) {
  __shared__ long long own[lines];
  for (std::size_t k = 0; k < lines; ++k) {
    const long long start = clock64();
    if (__ldcg(zeros + k * line_words) != 0) return;
    own[k] = clock64() - start;
  }
  for (std::size_t k = 0; k < lines; ++k) cycles[k] = own[k];
}

}  // namespace

TEST_CASE("random values are seeded, and cover their range") {
  const auto chars = random_values<std::int8_t>(10'000, 1);
  CHECK(chars != random_values<std::int8_t>(10'000, 2));
  for (int value = -128; value < 128; ++value) CHECK(std::ranges::count(chars, value) > 10);
  const auto [least, most] = std::ranges::minmax(random_values<float>(10'000, 1));
  CHECK((least >= -1 && least < -0.99 && most > 0.99 && most < 1));
  const auto fits_a_float = [](double x) { return static_cast<float>(x) == x; };
  CHECK(std::ranges::none_of(random_values<double>(100, 1), fits_a_float));
  CHECK(Floats{}(5) != Floats{}(5 + (std::size_t{1} << 32)));
}

TEST_CASE("on the host, stale output is not timed and correct output is") {
  std::vector<float> out = random_values<float>(100, 1);
  const Check check = matches_on_host(std::span(out), Floats{});
  const Measurement stale = measure_on_host([] {}, {}, {}, check);
  CHECK(stale.correct == false);
  CHECK(stale.time.samples == 0);

  const Launch write = [&] {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = Floats{}(i);
    keep_busy(100);
  };
  const Measurement fresh = measure_on_host(write, {}, {.repeats = 7}, check);
  CHECK(fresh.correct == true);
  CHECK(fresh.time.samples == 7);
  CHECK(fresh.time.min_us > 99);

  bool is_first = true;
  const Launch only_once = [&] {
    if (std::exchange(is_first, false)) write();
  };
  CHECK(measure_on_host(only_once, {}, {.repeats = 1}, check).correct == false);

  CHECK_NOTHROW(require_right("it", check, write));
  CHECK_THROWS_WITH(require_right("it", check, [] {}), doctest::Contains("it is wrong: element 0"));
}

TEST_CASE("a callable that waits for the GPU is timed with a warning, and does not hang") {
  NEEDS_GPU();
  const Launch waits = [] {
    spin<<<1, 1>>>(100);
    finish_launches();
  };
  const Measurement result = measure(waits, {}, {.cache = Cache::warm});
  CHECK(result.time.samples >= 5);
  CHECK(result.time.min_us > 98);
  CHECK(warns(result, warning::includes_host_time));
}

TEST_CASE("only -G makes a debug build, and unoptimized host code matters only on the host") {
#if defined(__CUDACC__) && !defined(__CUDACC_DEBUG__)
  CHECK_FALSE(is_debug_build);
#endif
  for (const bool unoptimized : {false, true}) {
    const Settings settings{.repeats = 1, .debug_build = false, .unoptimized_host = unoptimized};
    CHECK(warns(measure_on_host([] {}, {}, settings), warning::debug_build) == unoptimized);
  }
}

TEST_CASE("measure rejects impossible settings") {
  CHECK_THROWS_WITH(measure([] {}, {}, {.sustained_seconds = -1}), doctest::Contains("0 to 3600"));
  CHECK_THROWS_WITH(measure([] {}, {}, {.sustained_seconds = 1, .timer = TimeSource::cupti}),
                    doctest::Contains("cannot also use CUPTI"));
}

TEST_CASE("the memcpy baseline moves the requested bytes, and reports how it was measured") {
  NEEDS_GPU();
  const Measurement copy = measure_memcpy(10'000, {.repeats = 3});
  CHECK(copy.correct == true);
  CHECK(copy.work.bytes_read == 5000);
  CHECK(copy.work.bytes_written == 5000);
  CHECK(copy.time.samples == 3);
  CHECK(copy.cache == Cache::cold);
  CHECK(copy.floor_us > 0);
  CHECK(copy.clock_mhz > 0);
  CHECK(warns(copy, warning::fits_in_cache));
}

TEST_CASE("a sustained run includes work on another stream (no sanitizer)") {
  NEEDS_GPU();
  const Stream other(cudaStreamNonBlocking);
  const Launch elsewhere = [&] { spin<<<1, 1, 0, other>>>(500); };
  CHECK(measure(elsewhere, {}, {.sustained_seconds = 0.05}).time.min_us > 495);
}

TEST_CASE("matches finds stale output, a wrong last element and NaN") {
  NEEDS_GPU();
  const DeviceArray<float> out(600'011);
  const Check check = matches(out.span(), Floats{});
  const auto correct_except = [&](std::size_t index, float value) {
    return check([&] {
      fill(out.span(), Floats{});
      overwrite(out.data() + index, value);
    });
  };
  CHECK(correct_except(0, Floats{}(0)) == "");
  CHECK(check([] {}).starts_with("element 0 is"));
  CHECK(correct_except(600'010, 2).starts_with("element 600010 is 2 and should be"));
  CHECK(correct_except(9, Floats{}(9) + 4)
            .ends_with("1 of 600011 elements differs, and the largest error is 4"));
  CHECK(check([] {}).ends_with(
      "600011 of 600011 elements differ, and the largest error is infinite"));
  CHECK(correct_except(7, std::numeric_limits<float>::quiet_NaN()).starts_with("element 7 is"));
}

TEST_CASE("a guarded output detects a write before its start") {
  RUNS_KERNELS();
  const GuardedOutput<float> out(1, 1);
  overwrite(out.data(), 1);
  CHECK(out.fault({1}) == "");
  overwrite(out.data() - 1, 0);
  CHECK(out.fault({1}) == "a write before the start, at element -1");
}

TEST_CASE("an output that passes only because the check is weak is refused") {
  RUNS_KERNELS();
  GuardedOutput<float> out(2);
  const auto accepts_nan = [](float a, float b) { return !(std::abs(a - b) > 0.5); };
  CHECK(out.fault({5, 6}, 0, accepts_nan) == warning::accepts_nan);
  const Tolerance loose{.absolute = 0.5};
  CHECK(out.weakness({0, 0}, loose) == "");  // Zero is the right answer.
  out.start_from({5, 6});
  CHECK(out.weakness({5, 6}, loose) == "");
  CHECK(out.weakness({5, 7}, loose) == "");
  CHECK(out.fault({5, 6.1F}, 0, loose) == warning::accepts_input);
  CHECK(out.fault({5, 7}, 0, Tolerance{.absolute = 10}) == warning::accepts_zeros);
}

TEST_CASE("measure verifies again after timing, even if every second launch is correct") {
  RUNS_KERNELS();
  GuardedOutput<float> out(1);
  const Check check = [&](const Launch& launch) {
    out.poison({2});
    launch();
    return out.fault({2});
  };
  for (const int period : {1, 2, 1'000'000}) {
    int launches = 0;
    const Launch launch = [&] {
      if (launches++ % period == 0) overwrite(out.data(), 2);
    };
    const Measurement result = measure(launch, {}, quick, check);
    CHECK(result.correct == (period == 1));
    CHECK((result.time.samples > 0) == (period == 1));
    CHECK_FALSE(warns(result, warning::check_needs_no_launch));
  }
}

TEST_CASE("measure warns about a weak check") {
  RUNS_KERNELS();
  GuardedOutput<float> out(1);
  const Launch launch = [&] { overwrite(out.data(), 2); };
  const Check never_poisons = [&](const Launch& once) {
    once();
    return out.fault({2});
  };
  const Measurement unproven = measure(launch, {}, quick, never_poisons);
  CHECK(warns(unproven, warning::check_needs_no_launch));
  CHECK_FALSE(unproven.correct.has_value());
  const Check too_loose = [&](const Launch& once) {
    out.poison({2});
    once();
    return out.fault({2}, 0, Tolerance{.absolute = 3});
  };
  CHECK(warns(measure(launch, {}, quick, too_loose), warning::accepts_zeros));
}

// A load from device memory takes many more cycles than an L2 hit.
TEST_CASE("the flush evicts what the previous sample left in the L2 (no sanitizer)") {
  NEEDS_GPU();
  const DeviceArray<unsigned> zeros(std::vector<unsigned>(lines * line_words));
  const DeviceArray<long long> cycles(lines);
  const Launch launch = [&] { time_loads<<<1, 1>>>(zeros.data(), cycles.data()); };
  std::function<void(Cache)> time;
  SUBCASE("time_kernel") {
    time = [&](Cache cache) { time_kernel(launch, cache); };
  }
  SUBCASE("measure") {
    time = [&](Cache cache) { measure(launch, {}, {.cache = cache}); };
  }

  // Takes the minimum of three runs, so that an interrupted load does not count as a miss.
  const auto latencies = [&](Cache cache) {
    std::vector<long long> least(lines, INT64_MAX);
    for (int round = 0; round < 3; ++round) {
      time(cache);
      const std::vector<long long> last = cycles.to_host();
      for (std::size_t k = 0; k < lines; ++k) least[k] = std::min(least[k], last[k]);
    }
    return least;
  };
  const auto warm = latencies(Cache::warm), cold = latencies(Cache::cold);
  const auto warm_again = latencies(Cache::warm);
  std::size_t cold_misses = 0, warm_misses = 0;
  for (std::size_t k = 0; k < lines; ++k) {
    cold_misses += cold[k] > 1.3 * warm[k] ? 1 : 0;
    warm_misses += warm_again[k] > 1.3 * warm[k] ? 1 : 0;
  }
  CHECK(cold_misses > 0.95 * lines);
  CHECK(warm_misses < 0.05 * lines);
}

#ifdef __CUDACC__
TEST_CASE("__half values are compared as numbers") {
  const Tolerance loose{.relative = 0.01};
  CHECK(loose(__half(1.005F), __half(1.0F)));
  CHECK_FALSE(loose(made_of<__half>(poison_byte), __half(1.0F)));
  CHECK(mismatch_text(0, __half(1.5F), __half(1.0F)) == "element 0 is 1.5 and should be 1");
}

template <class T>
void check_random_range() {
  std::vector<float> values;
  for (const T value : random_values<T>(100'000, 1)) values.push_back(static_cast<float>(value));
  const auto [least, most] = std::ranges::minmax(values);
  CHECK((least >= -1 && least < -0.99 && most > 0.99 && most < 1));
}

TEST_CASE("random __half and bfloat16 values are from -1 up to 1") {
  check_random_range<__half>();
  check_random_range<__nv_bfloat16>();
}
#endif
