// Tests that the cache flush removes a kernel's data from the L2. A load from device memory takes
// many more cycles than an L2 hit.
#include "testing/testing.cuh"

using namespace stopwatch;

namespace {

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

TEST_CASE("the flush does not change other memory") {
  NEEDS_GPU();
  const std::vector<unsigned> values = random_values<unsigned>(1000, 1);
  const DeviceArray<unsigned> before(values);
  EventTimer timer(Cache::cold, nullptr);
  const DeviceArray<unsigned> after(values);
  timer.sample_us([] {});
  CHECK(before.to_host() == values);
  CHECK(after.to_host() == values);
}
