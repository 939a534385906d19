// The emulator runs the example with n = 2053.
// The simulation shows counts, with n = 8192.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("the memory-bound kernels are correct for any size and grid") {
  RUNS_KERNELS();
  for (const std::size_t n : {1, 31, 32, 33, 511, 512, 513, 2047, 2049, 10'007}) {
    std::vector<float> expected = random_values<float>(n, n);
    const DeviceArray<float> in(expected);
    for (float& value : expected) value *= 2;
    const testing::Trial<float> trial{.size = concat("n = ", n), .expected = expected};
    for (const auto kernel : {twice, twice_with_16_loads}) {
      for (const int threads : {8, 32, 128}) {
        if (threads < 32 && kernel != twice) continue;  // The other kernel needs whole warps.
        INFO(threads, " threads");
        CHECK(trial.fault([&](float* out) { kernel<<<3, threads>>>(in.data(), out, n); }) == "");
      }
    }
  }
}

TEST_CASE("the compute-bound kernels are correct at edge-case sizes") {
  RUNS_KERNELS();
  constexpr int rounds = 3;
  for (const std::size_t n : {1, 255, 256, 257, 511, 513, 1031}) {
    const std::vector<unsigned> values = random_values<unsigned>(n, n);
    const DeviceArray<unsigned> in(values);
    testing::Trial<unsigned> trial{.size = concat("n = ", n), .expected = values};
    for (std::size_t i = 0; i < n; ++i) trial.expected[i] = mix_on_cpu(values[i], rounds);
    const auto fault_of = [&](MixKernel kernel, int threads) {
      return trial.fault([&](unsigned* out) {
        kernel<<<blocks_for(n, threads), threads>>>(in.data(), out, n, rounds);
      });
    };
    CHECK(fault_of(mix<256, 4>, 256) == "");
    CHECK(fault_of(mix<256, 1>, 256) == "");

    for (const unsigned group : {1, 16, 32, 256}) {
      for (std::size_t i = 0; i < n; ++i) {
        trial.expected[i] = path_on_cpu(values[i], rounds, i % 256 / group % 2 == 0);
      }
      CHECK(trial.fault([&](unsigned* out) {
        two_paths<<<blocks_for(n, 256), 256>>>(in.data(), out, n, rounds, group);
      }) == "");
    }
  }
}

struct TwiceRandom {
  __host__ __device__ float operator()(std::size_t i) const { return 2 * Random<float>{}(i); }
};

TEST_CASE("the memory-bound kernels are correct with more than 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 11;
  NEEDS_GPU(2 * n * sizeof(float) + (256 << 20));
  const DeviceArray<float> in(n), out(n);
  fill(in.span(), Random<float>{});
  const Check check = matches(out.span(), TwiceRandom{});
  for (const auto kernel : {twice, twice_with_16_loads}) {
    CHECK(check([&] { kernel<<<1024, 256>>>(in.data(), out.data(), n); }) == "");
  }
}
