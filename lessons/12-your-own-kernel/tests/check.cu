// The emulator runs the example with n = 1003.
// The simulation shows counts, with n = 4096.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("the lesson's kernel is correct at edge-case sizes") {
  RUNS_KERNELS();
  const float a = 0.3F;
  for (const std::size_t n : {1, 31, 32, 33, 255, 256, 257, 10'007}) {
    const std::vector<float> xs = random_values<float>(n, 1), ys = random_values<float>(n, 2);
    std::vector<float> expected(n);
    for (std::size_t i = 0; i < n; ++i) expected[i] = a * xs[i] + ys[i];
    const DeviceArray<float> x(xs);
    GuardedOutput<float> y(n);
    for (const unsigned threads : {256, 32}) {
      TRYING(n, " elements, blocks of ", threads);
      y.start_from(ys);
      saxpy<<<blocks_for(n, threads), threads>>>(a, x.data(), y.data(), n);
      finish_launches();
      CHECK(y.fault(expected, 0, Tolerance{.absolute = 1e-6}) == "");
    }
  }
}
