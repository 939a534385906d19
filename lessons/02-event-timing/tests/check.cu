// The emulator runs the example with n = 1003.
// The simulation shows times, with n = 200'000.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

// The values have only 16 bits, so that no sum overflows.
std::vector<int> random_vector(std::size_t n, std::uint64_t seed) {
  const auto values = random_values<std::int16_t>(n, seed);
  return {values.begin(), values.end()};
}

TEST_CASE("add matches a CPU loop at sizes around a multiple of the block size") {
  RUNS_KERNELS();
  for (const std::size_t n : {1, 99, 100, 101, 9973, 10'000, 10'001, 1'000'003}) {
    TRYING(n, " elements");
    const std::vector<int> a = random_vector(n, n);
    const std::vector<int> b = random_vector(n, n + 1);
    std::vector<int> expected(n);
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), std::plus{});

    const DeviceArray<int> gpu_a(a), gpu_b(b);
    const GuardedOutput<int> sum(n);
    launch_add(gpu_a.data(), gpu_b.data(), sum.data(), n);
    CHECK(sum.fault(expected) == "");
  }
}
