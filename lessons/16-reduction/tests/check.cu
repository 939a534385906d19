// The emulator runs the example with n = 9001.
// The simulation shows counts, with n = 32'768.
#include "../kernels/2_shared_tree.cuh"
#include "../kernels/5_tuned.cuh"
#include "../kernels/7_softmax_fused.cuh"
#include "../kernels/softmax_on_cpu.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

using SumFunction = std::function<void(const float* in, std::size_t n, float* sum)>;

std::vector<std::pair<std::string, SumFunction>> all_sums(const TunedSum& tuned) {
  return {{"atomic", launch_atomic},
          {"tree", launch_tree},
          {"shuffles", launch_shuffles},
          {"vectorized", launch_vectorized},
          {"tuned", std::cref(tuned)}};
}

// The elements are small odd integers, so no addition rounds, and each of them changes the sum.
// The elements before the array are NaN, so a sum that includes one of them fails.
std::string error_in(const SumFunction& sum, std::size_t n, std::size_t offset = 0) {
  std::vector<float> values(offset, NAN);
  testing::Trial<float> trial{.size = concat("n = ", n, ", pointer + ", offset), .expected = {0}};
  for (std::size_t i = 0; i < n; ++i) {
    values.push_back(static_cast<float>((Random<std::int8_t>{}(n + i) >> 4) | 1));
    trial.expected[0] += values.back();
  }
  const DeviceArray<float> in(values);
  return trial.fault([&](float* out) { sum(in.data() + offset, n, out); });
}

// Returns the first error of the two softmax functions, or an empty string.
std::string softmax_error(const std::vector<float>& values, std::size_t cols,
                          const std::vector<float>& expected) {
  const std::size_t rows = values.size() / cols;
  TRYING(rows, " rows of ", cols);
  const DeviceArray<float> in(values), scratch(2 * rows);
  const GuardedOutput<float> separate(values.size()), fused(values.size());
  launch_softmax_separate(in.data(), separate.data(), rows, cols, scratch.data());
  launch_softmax_fused(in.data(), fused.data(), rows, cols);
  finish_launches();
  const Tolerance close{.relative = softmax_tolerance};
  const std::string fault = separate.fault(expected, cols, close);
  return fault.empty() ? fused.fault(expected, cols, close) : "three kernels: " + fault;
}

TEST_CASE("every sum is correct at edge-case sizes") {
  RUNS_KERNELS();
  const TunedSum tuned;
  for (const auto& variant : all_sums(tuned)) {
    INFO(variant.first);
    CHECK(testing::first_fault<std::size_t>(
              {0, 1, 2, 3, 4, 5, 31, 32, 33, 511, 512, 513, 2047, 2049, 8191, 8192, 8193, 20'011},
              [&](std::size_t n) { return error_in(variant.second, n); }) == "");
  }
}

TEST_CASE("tuned is correct with misaligned pointers, and when its threads loop") {
  RUNS_KERNELS();
  const TunedSum tuned;
  for (const std::size_t offset : {1, 2, 3, 4, 31}) {
    for (const std::size_t n : {0, 1, 30, 31, 32, 35, 8193, 8230}) {
      CHECK(error_in(std::cref(tuned), n, offset) == "");
    }
  }
  const std::size_t one_pass = 4 * per_block * wave_of(sum_tuned);
  CHECK(error_in(std::cref(tuned), 2 * one_pass + 2053, 3) == "");
}

TEST_CASE("tuned is correct with more blocks than a block has threads") {
  RUNS_KERNELS();
  const unsigned blocks = loop_threads + 3;
  const DeviceArray<float> block_sums(blocks);
  const DeviceArray<unsigned> finished(std::vector<unsigned>{0U});
  const auto sum = [&](const float* in, std::size_t n, float* out) {
    sum_tuned<<<blocks, loop_threads>>>(in, n, out, block_sums.data(), finished.data());
  };
  CHECK(error_in(sum, 4 * per_block * blocks) == "");
  CHECK(finished.to_host()[0] == 0);
}

TEST_CASE("tuned gives the same bits in every run, and is as accurate as a tree") {
  RUNS_KERNELS();
  const std::size_t n = testing::on_emulator ? 20'011 : 10'000'019;
  const std::vector<float> values = random_values<float>(n, 1);
  double exact = 0, magnitudes = 0;
  for (const float value : values) exact += value, magnitudes += std::abs(value);
  const TunedSum tuned;
  const DeviceArray<float> in(values);
  const GuardedOutput<float> sum(1);
  const auto run = [&] {
    sum.restart();
    tuned(in.data(), n, sum.data());
    finish_launches();
    return sum.to_host()[0];
  };
  const float first = run();
  CHECK(std::abs(first - exact) <= std::log2(n) * (FLT_EPSILON / 2) * magnitudes);
  for (int k = 1; k < 20; ++k) CHECK(run() == first);
}

TEST_CASE("both softmaxes are correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const std::size_t cols :
       {1,    2,    31,   33,     128,    153,    154,    281,    282,    537,    538,
        1024, 1049, 1050, 10'007, 16'889, 16'890, 25'081, 25'082, 32'768, 33'785, 33'786}) {
    // With an odd length, eight rows have every shift.
    const std::size_t rows = cols <= 1050 || !testing::on_emulator ? 9 : 2;
    std::vector<float> values = random_values<float>(rows * cols, cols);
    for (float& value : values) value *= 5;
    INFO(cols, " columns");
    CHECK(softmax_error(values, cols, softmax_on_cpu(values, cols)) == "");
  }
}

TEST_CASE("both softmaxes are correct for large and minus-infinite inputs") {
  RUNS_KERNELS();
  struct Case {
    float first, last, first_result, last_result;  // The elements between them are -INFINITY.
  };
  for (const std::size_t cols : {2, 200, 3001, 33'786}) {
    std::vector<float> values, expected;
    for (const Case row : std::vector<Case>{{1000, 1000, 0.5F, 0.5F},
                                            {-1001, -1000, 0.26894142F, 0.73105858F},
                                            {-FLT_MAX, FLT_MAX, 0, 1},
                                            {-FLT_MAX, -INFINITY, 1, 0},
                                            {-INFINITY, -INFINITY, 0, 0}}) {
      values.push_back(row.first);
      values.insert(values.end(), cols - 2, -INFINITY);
      values.push_back(row.last);
      expected.push_back(row.first_result);
      expected.insert(expected.end(), cols - 2, 0);
      expected.push_back(row.last_result);
    }
    INFO(cols, " columns");
    CHECK(softmax_error(values, cols, expected) == "");
  }
}

// Their sum stays below 2^24, so no addition rounds.
struct SparseOnes {
  static constexpr std::size_t period = 1009;
  __host__ __device__ float operator()(std::size_t i) const { return i % period == 0 ? 1 : 0; }
};

TEST_CASE("every sum is correct with more than 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 12'345;
  NEEDS_GPU(n * sizeof(float) + (256 << 20));
  const DeviceArray<float> all(1 + n);
  const std::span<float> in = all.span().last(n);  // An unaligned address.
  fill(in, SparseOnes{});
  const std::size_t ones = (n + SparseOnes::period - 1) / SparseOnes::period;
  const testing::Trial<float> trial{.size = concat(n), .expected = {static_cast<float>(ones)}};
  const TunedSum tuned;
  for (const auto& variant : all_sums(tuned)) {
    INFO(variant.first);
    CHECK(trial.fault([&](float* out) { variant.second(in.data(), n, out); }) == "");
  }
}

// Each row has `inside` in 128 columns, which differ from row to row, and `outside` in the others.
// So the softmax of equal values and -INFINITY is exactly 1 / 128 and 0.
struct Band {
  std::size_t cols;
  float inside, outside;
  __host__ __device__ float operator()(std::size_t i) const {
    return (i % cols + i / cols) % cols < 128 ? inside : outside;
  }
};

TEST_CASE("both softmaxes are correct with more than 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 100'000;
  NEEDS_GPU(2 * n * sizeof(float) + (512 << 20));
  for (const std::size_t cols : {131, 4099, 40'009}) {
    INFO(cols, " columns");
    const std::size_t rows = n / cols;
    const DeviceArray<float> in(rows * cols), out(rows * cols), scratch(2 * rows);
    fill(in.span(), Band{cols, 100, -INFINITY});
    const Check check = matches(out.span(), Band{cols, 1.0F / 128, 0}, cols);
    CHECK(check([&] {
            launch_softmax_separate(in.data(), out.data(), rows, cols, scratch.data());
          }) == "");
    CHECK(check([&] { launch_softmax_fused(in.data(), out.data(), rows, cols); }) == "");
  }
}
