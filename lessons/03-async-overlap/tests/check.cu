// The emulator runs the example with n = 257.
// The simulation shows times, with n = 10'000.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

std::vector<std::uint32_t> step_by_step(std::vector<std::uint32_t> values) {
  for (std::uint32_t& x : values) {
    for (int k = 0; k < steps; ++k) x = Step{}(x);
  }
  return values;
}

TEST_CASE("the combined step gives the same result as the separate steps") {
  const auto in = random_values<std::uint32_t>(1000, 3);
  std::vector<std::uint32_t> combined(in.size());
  std::transform(in.begin(), in.end(), combined.begin(), all_steps());
  CHECK(combined == step_by_step(in));
}

TEST_CASE("advance changes every element and no other") {
  NEEDS_GPU();
  for (const std::size_t n : {1, 255, 256, 257, 30'011}) {
    CAPTURE(n);
    const auto in = random_values<std::uint32_t>(n, n);
    const GuardedOutput<std::uint32_t> data(n);
    CUDA_CHECK(cudaMemcpy(data.data(), in.data(), n * sizeof(in[0]), cudaMemcpyHostToDevice));
    launch_advance(data.data(), n, nullptr);
    CHECK(data.fault(step_by_step(in)) == "");
  }
}
