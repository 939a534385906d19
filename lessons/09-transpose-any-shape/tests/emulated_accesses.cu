// Compares the predicted sectors with those that the kernels really store.
#include "../experiments/support/steps.cuh"
#include "access_counter.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("plain tiles store the predicted sectors, and aligned stores store each sector once") {
  COUNTS_ACCESSES();
  for (const Shape shape : std::vector<Shape>{{64, 64}, {63, 65}, {3, 101}, {1001, 3}, {36, 20}}) {
    TRYING(shape.text());
    const DeviceArray<float> in(shape.count()), out(shape.count());
    const auto stored_by = [&](const Step& step) {
      return emulator::count_accesses([&] { step(in.data(), out.data(), shape); })
          .global_stores.cost;
    };
    const unsigned sectors = any_shape::ceil_div(shape.count(), any_shape::sector_floats);
    CHECK(stored_by(plain_tiles) == doctest::Approx(stores_per_sector(shape) * sectors));
    CHECK(stored_by(aligned_stores) < sectors + shape.cols);  // Two rows can share one sector.
  }
}
