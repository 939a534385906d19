// Compares the predicted sectors and bank conflicts with the counts from the CPU emulator.
#include "../experiments/support/variants.cuh"
#include "access_counter.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("each kernel has the sectors and bank conflicts that the lesson predicts") {
  COUNTS_ACCESSES();
  // Whole tiles, rows that start inside a sector, and narrow shapes. `predict` uses up to 64 rows.
  for (const Shape shape : std::vector<Shape>{{64, 64}, {63, 57}, {33, 64}, {2, 64}, {40, 1}}) {
    const DeviceArray<float> in(shape.count()), out(shape.count());
    for (const Variant& variant : variants) {
      TRYING(variant.name, " at ", shape.text());
      const auto counted = emulator::count_accesses([&] { variant(in.data(), out.data(), shape); });
      const Prediction predicted = predict(variant, shape);
      CHECK(counted.global_loads.mean() == predicted.load_sectors);
      CHECK(counted.global_stores.mean() == predicted.store_sectors);
      if (variant.pitch == 0) {
        CHECK(counted.shared_loads.count == 0);
      } else {
        CHECK(counted.shared_loads.mean() == predicted.conflict_degree);
        CHECK(counted.shared_stores.mean() == 1);
      }
    }
  }
}
