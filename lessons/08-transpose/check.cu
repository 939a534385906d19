#include "stopwatch/transposing.cuh"
#include "testing/testing.cuh"
#include "variants.cuh"

using namespace stopwatch;
using namespace stopwatch::transposing;

void check_every_variant(Shape shape, const Cublas& cublas) {
  const auto values = testing::random_values<float>(shape.count(), shape.rows);
  const std::vector<float> transposed = transpose_on_cpu<float>(values, shape);
  const DeviceArray<float> in(values);
  for (const Variant& variant : variants) {
    INFO(variant.name, " at ", shape.text());
    const testing::GuardedOutput<float> out(shape.count());
    variant.launch(in.data(), out.data(), shape);
    CHECK(out.fault(variant.transposes ? transposed : values) == "");
  }
  INFO("cublas at ", shape.text());
  const testing::GuardedOutput<float> out(shape.count());
  cublas(in.data(), out.data(), shape);
  CHECK(out.fault(transposed) == "");
}

Prediction prediction_for(const std::string& name, Shape shape) {
  return predict(variant_named(name), shape);
}

TEST_CASE("the predictions for a square match the count on paper") {
  const Shape square{8192, 8192};
  for (const char* name : {"copy", "naive", "coalesced", "padded", "tuned"}) {
    CAPTURE(name);
    CHECK(prediction_for(name, square).load_sectors == 4);
    CHECK(prediction_for(name, square).store_sectors == (name == std::string("naive") ? 32 : 4));
  }
  CHECK(prediction_for("coalesced", square).conflict_degree == 32);
  CHECK(prediction_for("padded", square).conflict_degree == 1);
  CHECK(prediction_for("tuned", square).conflict_degree == 1);
}

TEST_CASE("the predictions follow the shape") {
  // Seven rows in eight start inside a sector, and their 128 bytes then span five.
  CHECK(prediction_for("padded", {8192, 8193}).load_sectors ==
        doctest::Approx(4.875).epsilon(0.005));
  CHECK(prediction_for("padded", {8192, 8193}).store_sectors == 4);
  // One row is already its own transpose, so the naive kernel is a plain copy.
  CHECK(prediction_for("naive", {1, 4096}).store_sectors == 4);
  CHECK(prediction_for("coalesced", {2, 4096}).conflict_degree == 2);
  // A last warp that is not full counts too: 32 floats in 4 sectors, and 8 in 1.
  CHECK(prediction_for("copy", {1, 40}).load_sectors == 2.5);
}

TEST_CASE("the lesson's expected output matches a CPU loop") {
  const Shape shape{37, 101};
  const auto expected =
      transpose_on_cpu<float>(testing::random_values<float>(shape.count(), Floats{}.seed), shape);
  for (std::size_t i = 0; i < expected.size(); ++i) REQUIRE(Transposed{shape}(i) == expected[i]);
}

TEST_CASE("every variant is right either side of each tile") {
  NEEDS_GPU();
  const Cublas cublas;
  const std::vector<std::size_t> sides = {1, 2, 31, 32, 33, 63, 64, 65, 131};
  for (const std::size_t rows : sides) {
    for (const std::size_t cols : sides) check_every_variant({rows, cols}, cublas);
  }
}

TEST_CASE("every variant is right on oblong and thin shapes") {
  NEEDS_GPU();
  const Cublas cublas;
  for (const Shape shape : std::vector<Shape>{{100, 500}, {1009, 257}, {3, 10'007}}) {
    check_every_variant(shape, cublas);
    check_every_variant({shape.cols, shape.rows}, cublas);
  }
}

TEST_CASE("every variant is right with more tiles than grid.y allows") {
  NEEDS_GPU();
  const Cublas cublas;
  const std::size_t beyond_grid_y = std::size_t{65'536} * big_tile + 1;
  check_every_variant({beyond_grid_y, 1}, cublas);
  check_every_variant({1, beyond_grid_y}, cublas);
}

TEST_CASE("every variant is right beyond 2^31 elements (large)") {
  const std::size_t most = std::size_t{46'349} * 46'351;
  NEEDS_GPU(2 * most * sizeof(float) + (256 << 20));
  const Cublas cublas;
  const DeviceArray<float> in(most);
  const testing::GuardedOutput<float> out(most);
  fill(in.span(), Floats{});
  for (const Shape shape : std::vector<Shape>{{46'349, 46'351}, {1, most}, {most, 1}}) {
    const Check transposed = matches(out.span(), Transposed{shape});
    for (const Variant& variant : variants) {
      INFO(variant.name, " at ", shape.text());
      const Check check = variant.transposes ? transposed : matches(out.span(), Floats{});
      CHECK(check([&] { variant.launch(in.data(), out.data(), shape); }) == "");
    }
    INFO("cublas at ", shape.text());
    CHECK(transposed([&] { cublas(in.data(), out.data(), shape); }) == "");
    CHECK(out.guard_fault() == "");
  }
}
