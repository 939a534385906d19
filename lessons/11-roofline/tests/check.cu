// The emulator runs the example with n = 2051, max_steps = 16.
// The simulation shows counts, with n = 2048, max_steps = 16.
#include "../kernels/elementwise.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;
using Values = std::vector<float>;

TEST_CASE("the elementwise kernels are correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const std::size_t n : {1, 3, 4, 5, 1023, 1024, 1025, 10'007}) {
    TRYING(n, " elements");
    const Values a = random_values<float>(n, 1), b = random_values<float>(n, 2);
    const DeviceArray<float> a_on_device(a), b_on_device(b);
    const GuardedOutput<float> sum(n);
    launch_add(a_on_device.data(), b_on_device.data(), sum.data(), n);
    Values expected(n);
    std::transform(a.begin(), a.end(), b.begin(), expected.begin(), std::plus{});
    CHECK(sum.fault(expected) == "");

    expected = a;
    for (int steps = 1; steps <= 70; ++steps) {
      for (float& x : expected) x = std::fma(x, 0.999F, 0.002F);
      const GuardedOutput<float> stepped(n);
      launch_with_steps(a_on_device.data(), stepped.data(), n, steps);
      CHECK(stepped.fault(expected) == "");
    }
  }
}
