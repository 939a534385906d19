// The emulator runs the example with rows = 67, cols = 131.
// The simulation shows counts, with rows = 128, cols = 192.
#include "../kernels/0_copy.cuh"
#include "../kernels/1_naive.cuh"
#include "../kernels/2_coalesced.cuh"
#include "../kernels/3_padded.cuh"
#include "../kernels/4_tuned.cuh"
#include "stopwatch/transposing.cuh"
#include "testing/testing.cuh"
#include "wrong_kernels.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;

struct Step {
  std::string name;
  void (*launch)(const float* in, float* out, std::size_t rows, std::size_t cols);
  bool transposes = true;
};

const std::vector<Step> steps = {{"copy", launch_copy, false},
                                 {"naive", launch_naive},
                                 {"coalesced", launch_coalesced},
                                 {"padded", launch_padded},
                                 {"tuned", launch_tuned}};

constexpr std::size_t beyond_grid_y = std::size_t{65'536} * big_tile + 1;

// Sides near each tile size, non-square and narrow shapes, and more tiles than grid.y allows.
std::vector<Shape> edge_case_shapes() {
  std::vector<Shape> shapes;
  const std::vector<std::size_t> sides = {1, 2, 31, 32, 33, 63, 64, 65, 131};
  for (const std::size_t rows : sides) {
    for (const std::size_t cols : sides) shapes.push_back({rows, cols});
  }
  for (const Shape shape :
       std::vector<Shape>{{100, 500}, {1009, 257}, {3, 10'007}, {beyond_grid_y, 1}}) {
    shapes.insert(shapes.end(), {shape, {shape.cols, shape.rows}});
  }
  return shapes;
}

// Runs `launch` on each shape. Returns the first error, or an empty string.
template <class Launcher>
std::string first_error(const Launcher& launch, bool transposes = true) {
  return testing::first_fault(edge_case_shapes(), [&](Shape shape) {
    const auto values = random_values<float>(shape.count(), shape.rows);
    const DeviceArray<float> in(values);
    const testing::Trial<float> trial{
        .size = shape.text(),
        .expected = transposes ? transpose_on_cpu<float>(values, shape) : values,
        .cols = transposes ? shape.rows : shape.cols,
        .too_long_for_host = shape.count() == beyond_grid_y};
    return trial.fault([&](float* out) { launch(in.data(), out, shape.rows, shape.cols); });
  });
}

TEST_CASE("the lesson's expected output matches a CPU loop") {
  const Shape shape{37, 101};
  const auto expected =
      transpose_on_cpu<float>(random_values<float>(shape.count(), Floats{}.seed), shape);
  for (std::size_t i = 0; i < expected.size(); ++i) REQUIRE(Transposed{shape}(i) == expected[i]);
}

TEST_CASE("every step is correct on edge-case shapes") {
  RUNS_KERNELS();
  for (const Step& step : steps) {
    INFO(step.name);
    CHECK(first_error(step.launch, step.transposes) == "");
  }
}

TEST_CASE("the check rejects each wrong kernel, and describes the error (no sanitizer)") {
  RUNS_KERNELS();
  using doctest::Contains;
  CHECK(first_error(wrong::launch_squares_only).c_str() ==
        Contains("at 1x2: row 1, column 0 is nan and should be"));
  CHECK(first_error(wrong::launch_whole_tiles_only).c_str() ==
        Contains("at 1x33: row 32, column 0 is nan and should be"));
  CHECK(first_error(wrong::launch_without_barrier).c_str() == Contains(" and should be "));

  const std::string refused = first_error(wrong::launch_down_grid_y);
  CHECK(refused.starts_with("at 4194305x1: "));
  CHECK(refused.c_str() == Contains("65535 blocks in y and z"));
}

TEST_CASE("every step is correct with more than 2^31 elements (large)") {
  const std::size_t most = std::size_t{46'349} * 46'351;
  NEEDS_GPU(2 * most * sizeof(float) + (256 << 20));
  const DeviceArray<float> in(most);
  const GuardedOutput<float> out(most);
  fill(in.span(), Floats{});
  for (const Shape shape : std::vector<Shape>{{46'349, 46'351}, {1, most}, {most, 1}}) {
    const Check transposed = matches(out.span(), Transposed{shape}, shape.rows);
    for (const Step& step : steps) {
      INFO(step.name, " at ", shape.text());
      const Check check = step.transposes ? transposed : matches(out.span(), Floats{});
      CHECK(check([&] { step.launch(in.data(), out.data(), shape.rows, shape.cols); }) == "");
      CHECK(out.guard_fault() == "");
    }
  }
}

#ifdef __CUDACC__  // cuBLAS does not run on the CPU emulator.
#include "stopwatch/cublas.cuh"

TEST_CASE("CublasTranspose is correct on edge-case shapes") {
  NEEDS_GPU();
  const CublasTranspose cublas;
  const auto launch = [&](const float* in, float* out, std::size_t rows, std::size_t cols) {
    cublas(in, out, {rows, cols});
  };
  CHECK(first_error(launch) == "");
}
#endif
