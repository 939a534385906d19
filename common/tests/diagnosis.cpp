// Tests warnings, error messages, and the cost of a memory access.
#include <doctest/doctest.h>

#include "stopwatch/core/access.hpp"
#include "stopwatch/core/open_device.hpp"
#include "stopwatch/course/sizes.hpp"
#include "stopwatch/timing/measurement.hpp"

using namespace stopwatch;
using doctest::Contains;

namespace {

const Device gpu{.peak_gbps = 1000, .l2_bytes = 50 << 20};

// 800 GB/s, with far more data than the L2 cache holds and far more time than the timer overhead.
Measurement without_warnings() {
  return {.time = {.samples = 20, .median_us = 1000, .spread_percent = 1},
          .work = {.bytes_read = 800'000'000},
          .floor_us = 3,
          .clock_mhz = 1900};
}

std::vector<std::string> only(const char* warning) { return {warning}; }

std::vector<std::size_t> lanes(std::size_t first, std::size_t gap) {
  std::vector<std::size_t> elements(warp_lanes);
  for (std::size_t lane = 0; lane < elements.size(); ++lane) elements[lane] = first + lane * gap;
  return elements;
}

}  // namespace

TEST_CASE("each warning has its own cause") {
  Measurement result = without_warnings();
  Conditions conditions{.fastest_clock_mhz = 1980};
  std::vector<std::string> expected;
  SUBCASE("none") {}
  SUBCASE("above the theoretical bandwidth") {
    result.work.bytes_written = 300'000'000;
    expected = only(warning::above_peak);
  }
  SUBCASE("a 16 MiB fill") {
    result.work = {.bytes_written = 16 << 20};
    expected = only(warning::fits_in_cache);
  }
  SUBCASE("many passes over 4 MiB") {
    result.work.footprint = 4 << 20;
    expected = only(warning::fits_in_cache);
  }
  SUBCASE("debug build") {
    conditions.debug_build = true;
    expected = only(warning::debug_build);
  }
  SUBCASE("device memory is full under WDDM") {
    conditions.may_use_host_memory = true;
    expected = only(warning::host_memory_fallback);
  }
  SUBCASE("noisy while throttling") {
    result.time.spread_percent = 6;
    result.gpu.throttling = "power limit";
    expected = {warning::noisy_clock,
                "The driver reports throttling. The reason is: power limit (lesson 04)."};
  }
  SUBCASE("noisy") {
    result.time.spread_percent = 6;
    expected = only(warning::noisy);
  }
  SUBCASE("clock throttling") {
    result.clock_mhz = 1700;
    expected = only(warning::clock_throttling);
  }
  SUBCASE("near the timer overhead") {
    result.time.median_us = 14;
    result.work = {};
    expected = only(warning::near_timer_overhead);
  }
  SUBCASE("the host was late") {
    conditions.host_was_late = true;
    expected = only(warning::includes_host_time);
  }
  CHECK(warnings_for(result, gpu, conditions) == expected);
}

TEST_CASE("the state of the GPU gives warnings") {
  Measurement result = without_warnings();
  result.gpu.is_shared = true;
  CHECK(warnings_for(result, gpu, {}) == only(warning::shared_gpu));
  result.gpu = {.throttling = throttling_reasons(0x04)};
  CHECK(warnings_for(result, gpu, {}) ==
        only("The driver reports throttling. The reason is: power limit (lesson 04)."));
  CHECK(throttling_reasons(0x20) == "temperature limit");
  CHECK(throttling_reasons(0x08 | 0x40 | 0x80) == "power limit and temperature limit");
  CHECK(throttling_reasons(0x01 | 0x02 | 0x10 | 0x100) == "");
}

TEST_CASE("a rested time gets a warning if a sustained one is likely to be longer") {
  const Device h100{.peak_gbps = 3352, .l2_bytes = 50 << 20, .multiprocessors = 132};
  const auto warnings = [&](double us, const Work& work, double sustained_seconds = 0) {
    return warnings_for({.time = {.median_us = us},
                         .work = work,
                         .cache = Cache::cold,
                         .clock_mhz = 1980,
                         .timer = TimeSource::events,
                         .sustained_seconds = sustained_seconds},
                        h100, {});
  };
  const Work product{.operations = std::uint64_t{2} << 39};
  CHECK(warnings(1419, product) == only(warning::rested_clock));
  CHECK(warnings(1695, product, 2).empty());
  CHECK(warnings(100'000, product).empty());
  CHECK(warnings(20.2, {32 << 20, 32 << 20}) == only(warning::rested_cache));
  CHECK(warnings(200, {32 << 20, 32 << 20}).empty());
  CHECK(warnings(350, {512 << 20, 512 << 20}).empty());
}

TEST_CASE("the driver's log replaces the list of launch limits only if it has the cause") {
  const std::string error = "invalid argument. A launch takes 1 to 1024 threads";
  const std::string failed =
      "[12:00][7][CUDA][E] Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel\n";
  const std::string explained = "[12:00][7][CUDA][E] The block is too large\n" + failed;
  CHECK(detail::with_logged_cause(error, explained) ==
        "invalid argument. The driver says: The block is too large");
  CHECK(detail::with_logged_cause(error, explained + failed) == error);
  CHECK(detail::with_logged_cause(error, "") == error);
  CHECK(detail::with_logged_cause("another error", explained) == "another error");
}

TEST_CASE("only a missing GPU or driver is skipped, and an old driver or a stub is an error") {
  CHECK_FALSE(means_no_gpu(cudaSuccess, 13'000));
  CHECK(means_no_gpu(cudaErrorNoDevice, 13'000));
  CHECK(means_no_gpu(cudaErrorInsufficientDriver, 0));
  CHECK_THROWS_WITH(means_no_gpu(cudaErrorInsufficientDriver, 11'080),
                    Contains("Update the driver"));
  CHECK_THROWS_WITH(means_no_gpu(cudaErrorStubLibrary, 0), Contains("stubs folder"));
}

TEST_CASE("a CUDA error includes its location, its name and its fix") {
  CHECK_NOTHROW(CUDA_CHECK(cudaSuccess));
  CHECK_THROWS_WITH_AS(CUDA_CHECK(cudaErrorNotReady), Contains("diagnosis.cpp:"), CudaError);
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorNoKernelImageForDevice), Contains("ARCHITECTURES=native"));
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorUnsupportedPtxVersion), Contains("newer than the driver"));
  CHECK(explain(cudaErrorUnsupportedPtxVersion).find("..") == std::string::npos);
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorMisalignedAddress), Contains("lesson 07"));
}

TEST_CASE("a block count rounds up, and never overflows") {
  CHECK(blocks_for(10'240'000, 1024) == 10'000);
  CHECK(blocks_for(10'240'001, 1024) == 10'001);
  CHECK_THROWS(blocks_for(max_elements, 256));
  CHECK(tiles_for(33, 64, 32) == 4);
  CHECK_THROWS(tiles_for(1 << 20, 1 << 20, 16));
}

TEST_CASE("requesting too much host memory gives an error message") {
  CHECK_NOTHROW(require_host_memory(1 << 20));
#ifdef __linux__
  CHECK_THROWS_WITH(require_host_memory(max_elements << 10), Contains("too little host memory"));
#endif
}

TEST_CASE("sectors and bank conflicts are computed from the addresses") {
  CHECK(sectors_touched(lanes(0, 1), 1) == 1);
  CHECK(sectors_touched(lanes(0, 1), 4) == 4);
  CHECK(sectors_touched(lanes(1, 1), 4) == 5);
  CHECK(sectors_touched(lanes(0, 8192), 4) == 32);
  CHECK(bank_conflict_degree(lanes(0, 32)) == 32);
  CHECK(bank_conflict_degree(lanes(0, 33)) == 1);
  CHECK(bank_conflict_degree(lanes(0, 34)) == 2);
  CHECK(bank_conflict_degree(lanes(5, 0)) == 1);
}

TEST_CASE("a GPU that is full or busy is an error with a fix, and not a missing GPU") {
  CHECK_THROWS_WITH(require_unoccupied(cudaErrorMemoryAllocation),
                    doctest::Contains("the GPU's memory is full"));
  CHECK_THROWS_WITH(require_unoccupied(cudaErrorDevicesUnavailable),
                    doctest::Contains("nvidia-smi"));
  CHECK_NOTHROW(require_unoccupied(cudaErrorInsufficientDriver));
}
