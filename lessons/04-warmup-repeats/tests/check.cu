// The emulator runs the example with n = 4099.
// The simulation shows times, with n = 65'536.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

std::vector<unsigned> column_sums(const std::vector<unsigned>& in) {
  std::vector<unsigned> sums((in.size() + 15) / 16);
  for (std::size_t i = 0; i < in.size(); ++i) sums[i % sums.size()] += in[i];
  return sums;
}

const std::vector<std::size_t> edge_case_sizes = {1, 15, 16, 17, 4095, 4096, 4097, 100'003};

TEST_CASE("fold sums every column and writes nothing else") {
  NEEDS_GPU();
  for (const std::size_t n : edge_case_sizes) {
    CAPTURE(n);
    const auto values = random_values<unsigned>(n, n);
    const std::vector<unsigned> expected = column_sums(values);
    const DeviceArray<unsigned> in(values);
    const GuardedOutput<unsigned> sums(expected.size());
    launch_fold(in.data(), sums.data(), n);
    CHECK(sums.fault(expected) == "");
  }
}

TEST_CASE("set_all writes every element and no more") {
  NEEDS_GPU();
  for (const std::size_t n : edge_case_sizes) {
    CAPTURE(n);
    const GuardedOutput<unsigned> out(n);
    set_all<<<blocks_over(n), block_threads>>>(out.data(), n, 7);
    CHECK(out.fault(std::vector<unsigned>(n, 7)) == "");
  }
}
