#include "../experiments/phases.cuh"
#include "testing/testing.cuh"

TEST_CASE("the random vectors differ, have both signs, and cannot overflow a sum") {
  const std::vector<int> a = random_vector(10'000, 1);
  CHECK(a != random_vector(10'000, 2));
  const auto [least, most] = std::minmax_element(a.begin(), a.end());
  CHECK(*least < -30'000);
  CHECK(*most > 30'000);
  CHECK(*most - *least < 65'536);
}

TEST_CASE("add matches a CPU loop at sizes around a multiple of the block size") {
  RUNS_KERNELS();
  for (const std::size_t n : {1, 99, 100, 101, 9973, 10'000, 10'001, 1'000'003}) {
    TRYING(n, " elements");
    const std::vector<int> a = random_vector(n, n);
    const std::vector<int> b = random_vector(n, n + 1);
    std::vector<int> expected(n);
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), std::plus{});

    const stopwatch::DeviceArray<int> gpu_a(a), gpu_b(b);
    const stopwatch::GuardedOutput<int> sum(n);
    launch_add(gpu_a.data(), gpu_b.data(), sum.data(), n);
    CHECK(sum.fault(expected) == "");
  }
}
