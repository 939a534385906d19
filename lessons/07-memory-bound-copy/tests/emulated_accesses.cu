// Compares the predicted sectors with those that the kernels access on the CPU emulator.
#include "../experiments/predicted_sectors.cuh"
#include "../experiments/support/variants.cuh"
#include "access_counter.hpp"
#include "testing/testing.cuh"

TEST_CASE("each kernel accesses the sectors that the lesson predicts") {
  COUNTS_ACCESSES();
  constexpr std::size_t n = 128 * block_threads;
  const DeviceArray<std::int8_t> in(n);
  const DeviceArray<float> out(n);
  const auto check = [&](const Variant& variant, Sectors predicted) {
    INFO(variant.name);
    const auto counted =
        emulator::count_accesses([&] { variant.launch(in.data(), out.data(), n); });
    CHECK(counted.global_loads.mean() == predicted.loaded);
    CHECK(counted.global_stores.mean() == predicted.stored);
  };
  check({"naive", launch_naive<256>}, sectors_for(1, 1));
  check({"16 consecutive", launch_consecutive<16>}, sectors_for(16, 1));
  check({"128 consecutive", launch_consecutive<128>}, sectors_for(128, 1));
  check({"interleaved", launch_interleaved<16>}, sectors_for(1, 1));
  check({"loads first", launch_loads_first<16>}, sectors_for(1, 1));
  check({"vectorized", launch_vectorized}, sectors_for(4, 4));
  check({"tuned", launch_tuned}, sectors_for(4, 4));
}
