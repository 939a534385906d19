// The emulator runs the example with n = 1003.
// The simulation shows times, with n = 1'000'000.
#include <numeric>

#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("write_indices writes each index and nothing else") {
  NEEDS_GPU();
  for (const int n : {1, 1023, 1024, 1025, 10'007}) {
    CAPTURE(n);
    std::vector<int> expected(n);
    std::iota(expected.begin(), expected.end(), 0);
    const GuardedOutput<int> out(n);
    write_indices<<<blocks_for(n, 1024), 1024>>>(out.data(), n);
    CHECK(out.fault(expected) == "");
  }
}
