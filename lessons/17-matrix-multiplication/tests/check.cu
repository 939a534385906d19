// The emulator runs the example with side = 64.
// The simulation shows counts, with side = 128.
#include "../kernels/1_naive.cuh"
#include "../kernels/2_shared_tiles.cuh"
#include "../kernels/3_register_tiles.cuh"
#include "../kernels/7_tuned.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;
using Values = std::vector<float>;

// An m x k matrix times a k x n one.
struct Sizes {
  std::size_t m, k, n;
};

struct Step {
  std::string name;
  void (*launch)(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                 std::size_t n);
};

const std::vector<Step> matmul_steps = {{"naive", launch_naive},
                                        {"shared tiles", launch_shared_tiles},
                                        {"register tiles", launch_register_tiles},
                                        {"double buffering", launch_double_buffering},
                                        {"pipeline", launch_pipeline<LargeTiles>},
                                        {"tile choice", launch_tile_choice},
                                        {"tuned", launch_tuned}};

// A and B hold small integers, so each element of C is exact, and can be computed from its index.
// Those of A have 13 bits, so a kernel with less precision than fp32, such as tf32, is wrong.
struct IntegersOfA {
  __host__ __device__ float operator()(std::size_t i) const {
    return Random<std::int16_t>{1}(i) >> 3;
  }
};
struct IntegersOfB {
  __host__ __device__ float operator()(std::size_t i) const {
    return Random<std::int8_t>{2}(i) >> 4;
  }
};
struct IntegerProduct {
  Sizes sizes;
  __host__ __device__ float operator()(std::size_t i) const {
    const std::size_t row = i / sizes.n, col = i % sizes.n;
    float sum = 0;
    for (std::size_t k = 0; k < sizes.k; ++k) {
      sum += IntegersOfA{}(row * sizes.k + k) * IntegersOfB{}(k * sizes.n + col);
    }
    return sum;
  }
};

// Starts with `before` NaNs, and ends with more. An out-of-bounds read puts NaN into the result.
template <class Integers>
DeviceArray<float> between_nans(Integers integers, std::size_t count, std::size_t before) {
  Values values(before + count + 4096, NAN);
  for (std::size_t i = 0; i < count; ++i) values[before + i] = integers(i);
  return DeviceArray<float>(values);
}

// All three matrices start `offset` floats after an aligned address.
void check_every_step(Sizes sizes, std::size_t offset = 0) {
  const std::size_t before = 64 + offset;
  const DeviceArray<float> a = between_nans(IntegersOfA{}, sizes.m * sizes.k, before);
  const DeviceArray<float> b = between_nans(IntegersOfB{}, sizes.k * sizes.n, before);
  Values expected(sizes.m * sizes.n);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = IntegerProduct{sizes}(i);

  const auto check = [&](const std::string& name, const auto& launch) {
    TRYING(sizes.m, " x ", sizes.k, " x ", sizes.n, ", offset ", offset, ", with ", name);
    const GuardedOutput<float> c(expected.size(), offset);
    launch(a.data() + before, b.data() + before, c.data(), sizes.m, sizes.k, sizes.n);
    CHECK(c.fault(expected, sizes.n) == "");
  };
  for (const Step& step : matmul_steps) check(step.name, step.launch);
  // tuned chooses only one of these for each size.
  check("2 parts of large tiles", [](auto... all) { launch_split_k<LargeTiles>(all..., 2); });
  check("3 parts of small tiles", [](auto... all) { launch_split_k<SmallTiles>(all..., 3); });
  if (sizes.n <= 64) check("narrow tiles", launch_narrow<NarrowTiles>);
  if (sizes.n <= 32) check("very narrow tiles", launch_narrow<VeryNarrowTiles>);
}

TEST_CASE("every matrix multiplication is correct at sizes around each tile size") {
  RUNS_KERNELS();
  for (const std::size_t k : {1, 4, 7, 8, 9, 16, 17, 32, 33}) {
    for (const std::size_t side : {1, 31, 32, 33, 63, 64, 65, 127, 128, 129, 132}) {
      check_every_step({side, k, 36});
      check_every_step({37, k, side});
    }
  }
}

TEST_CASE("every matrix multiplication is correct for long, narrow and unaligned matrices") {
  RUNS_KERNELS();
  for (const Sizes sizes :
       std::vector<Sizes>{{257, 263, 269}, {3, 4099, 5}, {10'007, 3, 1}, {1, 4, 10'008}}) {
    check_every_step(sizes);
  }
  for (const std::size_t offset : {0, 1, 2, 3}) check_every_step({130, 100, 260}, offset);
  for (const std::size_t offset : {0, 1}) check_every_step({260, 50, 24}, offset);
}

TEST_CASE("every matrix multiplication is correct with more than 2^31 elements (large)") {
  const std::size_t side = (std::size_t{1} << 25) + 77;
  NEEDS_GPU(2 * side * 65 * sizeof(float) + (256 << 20));
  // The last two are multiples of four, so they use the vectorized kernels.
  for (const Sizes sizes :
       std::vector<Sizes>{{side, 65, 65}, {65, 65, side}, {side + 3, 64, 64}, {64, 64, side + 3}}) {
    const DeviceArray<float> a(sizes.m * sizes.k), b(sizes.k * sizes.n), c(sizes.m * sizes.n);
    fill(a.span(), IntegersOfA{});
    fill(b.span(), IntegersOfB{});
    for (const Step& step : matmul_steps) {
      INFO(step.name, ", ", sizes.m, " rows");
      CHECK(matches(c.span(), IntegerProduct{sizes}, sizes.n)([&] {
              step.launch(a.data(), b.data(), c.data(), sizes.m, sizes.k, sizes.n);
            }) == "");
    }
  }
}

TEST_CASE("narrow tiles are used only if C is narrow and they fill the GPU") {
  CHECK(is_tall_and_narrow(1'000'003, 64, 132));
  CHECK(!is_tall_and_narrow(1'000'003, 65, 132));
  CHECK(!is_tall_and_narrow(4096, 8, 132));
}

TEST_CASE("K is split only if the tiles cannot keep all SMs equally busy") {
  CHECK(best_split<SmallTiles>(64, 4096, 64, 132).parts > 1);
  CHECK(best_split<SmallTiles>(4096, 512, 4096, 4).parts == 1);
  CHECK(best_split<LargeTiles>(16'384, 16'384, 16'384, 132).parts == 1);
}
