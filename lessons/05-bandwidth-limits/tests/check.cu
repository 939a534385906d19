// The emulator runs the example with n = 1027.
// The simulation shows times, with n = 1'048'576.
#include <numeric>

#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

const std::vector<std::size_t> edge_case_sizes = {1,    2,    3,      4,      5,      1023,
                                                  1024, 1025, 16'383, 16'384, 16'385, 2'000'003};

TEST_CASE("the reading kernel reads every word once per pass") {
  NEEDS_GPU();
  for (const std::size_t n : edge_case_sizes) {
    CAPTURE(n);
    const std::vector<Word> values = random_values<Word>(n, n);
    const DeviceArray<Word> words(values);
    const GuardedOutput<Word> sums(reading_blocks(n));
    CUDA_CHECK(cudaMemset(sums.data(), 0, sums.span().size_bytes()));
    launch_read_only(words.data(), n, 3, sums.data());
    const std::vector<Word> parts = sums.to_host();
    CHECK(std::accumulate(parts.begin(), parts.end(), Word{0}) ==
          3 * std::accumulate(values.begin(), values.end(), Word{0}));
    CHECK(sums.guard_fault() == "");
  }
}

TEST_CASE("the writing kernel writes every word and no other") {
  NEEDS_GPU();
  for (const std::size_t n : edge_case_sizes) {
    CAPTURE(n);
    std::vector<Word> expected(n);
    for (std::size_t i = 0; i < n; ++i) expected[i] = Pattern{}(i);
    const GuardedOutput<Word> words(n);
    launch_write_only(words.data(), n);
    CHECK(words.fault(expected) == "");
  }
}
