// The emulator runs the example with side = 136, tall_rows = 1003.
#include <random>

#include "../kernels/1_plain_tiles.cuh"
#include "../kernels/2_whole_sectors.cuh"
#include "../kernels/6_tuned.cuh"
#include "stopwatch/transposing.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;
using namespace any_shape;
using Bits = std::uint32_t;

void launch_tuned(const Job& job) {
  CUDA_CHECK(transpose(job.in, job.out, job.rows, job.cols, job.stream));
}

// The data is random bits, so NaNs and denormals must arrive unchanged too.
std::string error_of(void (*launch)(const Job&), Shape shape, std::size_t in_offset = 0,
                     std::size_t out_offset = 0) {
  const auto values = random_values<Bits>(in_offset + shape.count(), shape.rows);
  const DeviceArray<Bits> in(values);
  const testing::Trial<Bits> trial{
      .size = concat(shape.text(), ", in + ", in_offset, ", out + ", out_offset),
      .expected = transpose_on_cpu(std::span(values).last(shape.count()), shape),
      .cols = shape.rows,
      .offset = out_offset};
  return trial.fault([&](Bits* out) {
    launch({reinterpret_cast<const float*>(in.data() + in_offset), reinterpret_cast<float*>(out),
            shape.rows, shape.cols});
  });
}

void check_tuned(Shape shape) {
  for (const std::size_t offset : {0, 7}) {
    CHECK(error_of(launch_tuned, shape, offset, offset) == "");
  }
}

TEST_CASE("tuned changes kernels at the documented limits") {
  CHECK(kernel_for(1, 999) == Kernel::copy);
  CHECK(kernel_for(999, 1) == Kernel::copy);
  CHECK(kernel_for(999, 32) == Kernel::tall);
  CHECK(kernel_for(999, 33) == Kernel::half_tiles);
  CHECK(kernel_for(128, 999) == Kernel::wide);
  CHECK(kernel_for(129, 999) == Kernel::half_tiles);
  CHECK(kernel_for(16'383, 512) == Kernel::half_tiles);
  CHECK(kernel_for(16'384, 512) == Kernel::long_tiles);
  CHECK(kernel_for(99'999, 33) == Kernel::half_tiles);
  CHECK(kernel_for(999'999, 33) == Kernel::long_tiles);
  CHECK(kernel_for(999'999, 513) == Kernel::tiles);
  CHECK(kernel_for(4096, 4095) == Kernel::half_tiles);
  CHECK(kernel_for(4096, 4096) == Kernel::tiles);
  CHECK(kernel_for(3071, 12'001) == Kernel::tiles);
  CHECK(kernel_for(3072, 12'000) == Kernel::tiles);
  CHECK(kernel_for(3072, 12'001) == Kernel::huge_tiles);
  CHECK(kernel_for(3072, 10'001) == Kernel::tiles);
}

TEST_CASE("columns of tiles are grouped only if they are long and share cache lines") {
  alignas(128) const float aligned[2] = {};
  constexpr std::size_t l2_bytes = 5 * 512 * 1000;
  CHECK(choose_group_cols({aligned, nullptr, 1000, 256}, l2_bytes) == 1);
  CHECK(choose_group_cols({aligned, nullptr, 1000, 257}, l2_bytes) == 1);
  CHECK(choose_group_cols({aligned, nullptr, 1001, 257}, l2_bytes) == wide_group_cols);
  CHECK(choose_group_cols({aligned, nullptr, 1001, 288}, l2_bytes) == 1);
  CHECK(choose_group_cols({aligned + 1, nullptr, 1001, 288}, l2_bytes) == wide_group_cols);
}

TEST_CASE("the groups cover all columns of tiles, none is empty, and grid.y is within its limit") {
  for (const unsigned tile_cols : {1, 127, 129, 65'535, 65'536, 9'000'001}) {
    for (const unsigned max_group_cols : {1U, 4U, wide_group_cols}) {
      const BlockOrder order(3, tile_cols, max_group_cols);
      CHECK(order.grid.y <= 65'535);
      CHECK(order.grid.x * order.grid.y >= 3 * tile_cols);
      CHECK(order.grid.x * (order.grid.y - 1) < 3 * tile_cols);
    }
  }
}

TEST_CASE("tall and wide tiles fit in a block, and their divisions are exact") {
  for (unsigned side = 2; side <= max_wide_rows; ++side) {
    CAPTURE(side);
    CHECK(side * wide_width(side) <= block_floats);
    CHECK(wide_width(side) >= line_floats);
    CHECK(block_floats + wide_width(side) <= with_padding(block_floats));
    CHECK(ceil_div(block_floats, side) * padded(side) <= with_padding(block_floats));
    if (side > max_tall_cols) continue;
    CHECK(side * tall_height(side, true) <= block_floats);
    CHECK(side * (tall_height(side, false) + sector_floats) <= block_floats);
    CHECK(tall_height(side, true) >= long_height);
    CHECK(tall_height(side, false) + sector_floats >= long_height);
  }
  for (unsigned by = 2; by <= block_floats; ++by) {
    const std::uint64_t inverse = Divisor(by).inverse;
    unsigned wrong = 0;
    for (unsigned i = 0; i < block_floats; ++i) wrong += (i * inverse) >> 32 != i / by ? 1 : 0;
    REQUIRE(wrong == 0);
  }
}

TEST_CASE("an empty matrix needs no pointers, and launches nothing") {
  CHECK(transpose(nullptr, nullptr, 0, 0) == cudaSuccess);
  CHECK(transpose(nullptr, nullptr, 0, 5) == cudaSuccess);
  CHECK(transpose(nullptr, nullptr, 5, 0) == cudaSuccess);
}

TEST_CASE("every step and tile size is correct for shapes around a multiple of the tile size") {
  RUNS_KERNELS();
  struct Step {
    std::string name;
    void (*launch)(const Job& job);
  };
  const std::vector<Step> all = {
      {"plain tiles", launch_plain_tiles},
      {"aligned stores", launch_aligned_stores},
      {"reordered blocks", launch_reordered_blocks},
      {"tuned", launch_tuned},
      {"32x64 tiles", launch_best_tiles<32>},
      {"64x64 tiles", launch_best_tiles<64>},
      {"128x64 tiles", launch_long_tiles},
      {"32x64 tiles, reordered",
       [](const Job& job) { launch_aligned_stores_in_groups<32>(job, wide_group_cols); }},
      {"plain tiles, groups of 4",
       [](const Job& job) { launch_plain_tiles_in_groups<64>(job, 4); }}};
  std::vector<Shape> shapes = {{9, 130 * 64 + 1}};  // Two groups. The second is smaller.
  for (const std::size_t rows : {1, 25, 26, 32, 57, 58, 64, 65, 121, 122, 128, 129, 264}) {
    for (const std::size_t cols : {1, 33, 64, 65}) shapes.push_back({rows, cols});
  }
  for (const Step& step : all) {
    for (const Shape shape : shapes) {
      INFO(step.name);
      CHECK(error_of(step.launch, shape, 1, shape.rows % 8 == 0 ? 0 : 7) == "");
    }
  }
}

TEST_CASE("the tiles of 256 x 32 are correct around their size, and in several bands") {
  RUNS_KERNELS();
  const auto in_bands_of_two = [](const Job& job) { launch_huge_tiles(job, 1 << 20); };
  for (const Shape shape :
       std::vector<Shape>{{1, 1}, {249, 32}, {250, 33}, {256, 31}, {257, 5}, {1100, 35}}) {
    CHECK(error_of(in_bands_of_two, shape, 1, 7) == "");
  }
}

TEST_CASE("the tall and wide kernels are correct for every short side, around two full tiles") {
  RUNS_KERNELS();
  for (std::size_t side = 2; side <= max_wide_rows; ++side) {
    const std::size_t beyond = side % 3, offset = side % 8;
    CHECK(error_of(launch_wide, {side, 2 * wide_width(side) + beyond - 1}, 1, offset) == "");
    if (side > max_tall_cols) continue;
    const std::size_t rows = std::size_t{2} * tall_height(side, false) + beyond - 1;
    CHECK(error_of(launch_tall, {rows, side}, 1, offset) == "");
    const std::size_t aligned_rows = std::size_t{2} * tall_height(side, true) + 8 * beyond - 8;
    CHECK(error_of(launch_tall, {aligned_rows, side}, 1, 0) == "");
  }
}

TEST_CASE("tuned is correct on both sides of the limits of the tall and wide kernels") {
  RUNS_KERNELS();
  for (const std::size_t side : {std::size_t{1}, std::size_t{2}, max_tall_cols, max_tall_cols + 1,
                                 max_wide_rows, max_wide_rows + 1}) {
    for (const std::size_t other : {side, side + 1, std::size_t{304}}) {
      check_tuned({side, other});
      check_tuned({other, side});
    }
  }
}

TEST_CASE("tuned is correct on random shapes and pointers") {
  RUNS_KERNELS();
  std::mt19937 random(9);
  for (int round = 0; round < 150; ++round) {
    const std::size_t short_side = 1 + random() % (2U << random() % 9);
    const std::size_t long_side = 1 + random() % (60'000 / short_side + 200);
    const Shape shape =
        round % 2 == 0 ? Shape{short_side, long_side} : Shape{long_side, short_side};
    const std::size_t in_offset = random() % 33, out_offset = random() % 33;
    CHECK(error_of(launch_tuned, shape, in_offset, out_offset) == "");
  }
}

#ifdef __CUDACC__  // The CPU emulator has no CUDA graphs.
// Capturing a stream fails if the code allocates, synchronizes, or launches on the default stream.
void launch_through_a_graph(const Job& job) {
  const Stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_CHECK(transpose(job.in, job.out, job.rows, job.cols, stream));
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&runnable, graph, 0));
  CUDA_CHECK(cudaGraphLaunch(runnable, stream));
  finish_launches();
  CUDA_CHECK(cudaGraphExecDestroy(runnable));
  CUDA_CHECK(cudaGraphDestroy(graph));
}

TEST_CASE("tuned uses only the given stream, and does not allocate or synchronize") {
  NEEDS_GPU();
  for (const Shape shape :
       std::vector<Shape>{{1, 99}, {999, 5}, {5, 999}, {301, 203}, {65'537, 129}}) {
    CHECK(error_of(launch_through_a_graph, shape) == "");
  }
}
#endif

// The results are verified on the GPU, which is faster at these sizes.
void check_large(const std::vector<Shape>& shapes) {
  std::size_t most = 0;
  for (const Shape shape : shapes) most = std::max(most, shape.count());
  NEEDS_GPU(2 * most * sizeof(float) + (256 << 20));
  const DeviceArray<float> in(most);
  fill(in.span(), Floats{});
  for (const Shape shape : shapes) {
    CAPTURE(shape.text());
    const GuardedOutput<float> out(shape.count());
    const Check check = matches(out.span(), Transposed{shape}, shape.rows);
    CHECK(check([&] { launch_tuned({in.data(), out.data(), shape.rows, shape.cols}); }) == "");
    CHECK(out.guard_fault() == "");
  }
}

TEST_CASE("tuned is correct on both sides of the limits for tile size and block order (large)") {
  NEEDS_GPU();
  // Up to this number of rows, the blocks go down one column of tiles at a time.
  const std::size_t longest = current_device().l2_bytes / 5 / 512;
  check_large({{4096, 4096},
               {4096, 4095},
               {4095, 4096},
               {longest, 3001},
               {longest + 1, 3001},
               {longest + 8, 3001},
               {3 * longest, 3073},
               {longest + 1, 8992},
               {longest + 8, 8992},
               {16'383, 512},
               {16'384, 512},
               {32'769, 512},
               {32'769, 513},
               {longest + 1, 131}});
}

TEST_CASE("tuned is correct around the sizes at which the rows of tiles are interleaved (large)") {
  // Rows of tiles: the most that keep their order, odd and even groups, and two groups with a rest.
  for (const std::size_t tile_rows : {3584, 3585, 4095, 4096, 4097, 2 * 4096 + 3999}) {
    const std::size_t rows = tile_rows * long_height;
    check_large({{rows, 33}, {rows - 7, 64}, {rows - 6, 65}, {rows, 130}});
  }
}

TEST_CASE("tuned is correct with more than 2^31 elements (large)") {
  check_large(
      {{46'349, 46'351}, {716'000'003, 3}, {3, 716'000'003}, {145, 14'815'001}, {14'815'001, 145}});
}
