// Tests timer.cuh in a file that defines its own CUDA_CHECK and also includes the library.
namespace {
int own_checks = 0;
}
#define CUDA_CHECK(call) (static_cast<void>(call), ++own_checks)

#include "timer.cuh"

#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("a user's own CUDA_CHECK is kept, and neither header relies on it") {
  RUNS_KERNELS();
  CHECK(DeviceBuffer<int>(std::vector{1, 2}).to_host() ==
        DeviceArray<int>(std::vector{1, 2}).to_host());
  time_kernel([] { spin<<<1, 1>>>(1); }, Cache::warm);
  CHECK(own_checks == 0);
  CUDA_CHECK(cudaErrorInvalidValue);
  CHECK(own_checks == 1);
}

TEST_CASE("check_result names the first wrong element, and rejects NaN") {
  const std::vector<float> expected = {1, 2};
  CHECK_NOTHROW(check_result("y", expected, expected));
  CHECK_NOTHROW(check_result("y", {1, 2.5}, expected, 0.5));
  CHECK_THROWS_WITH(check_result("y", {1, 2.5}, expected), "y is wrong: element 1 is 2.5, not 2");
  CHECK_THROWS(check_result("y", {NAN, 2}, expected, 100));
  CHECK_THROWS(check_result("y", {1}, expected));
  CHECK_THROWS(check_result<long long>("y", {INT64_MAX}, {INT64_MAX - 1}));
}

TEST_CASE("poison replaces an old result") {
  RUNS_KERNELS();
  const DeviceBuffer<float> values(std::vector{1.0F, 2.0F});
  values.poison();
  for (const float value : values.to_host()) CHECK(std::isnan(value));
}

TEST_CASE("time_kernel includes all of a kernel, on any stream, warm or cold") {
  NEEDS_GPU();
  const Stream own(cudaStreamNonBlocking);
  for (cudaStream_t stream : {cudaStream_t{}, cudaStream_t{own}}) {
    for (const Cache cache : {Cache::cold, Cache::warm}) {
      int calls = 0;
      const Timing time =
          time_kernel([&] { spin<<<1, 1, 0, stream>>>(++calls == 1 ? 1 : 500); }, cache, stream);
      CHECK(time.median_us > 495);
      CHECK(time.spread_percent >= 0);
      CHECK(calls > 5);
    }
  }
}

TEST_CASE("time_kernel gives an error, never a time, for a launch that fails (no sanitizer)") {
  RUNS_KERNELS();
  CHECK_THROWS_WITH_AS(time_kernel([] { spin<<<1, 1500>>>(1); }),
                       doctest::Contains("1 to 1024 threads"), CudaError);
  int calls = 0;  // It must also throw if a later launch fails and a valid launch follows it.
  const auto fails_once = [&] {
    spin<<<1, ++calls == 4 ? 1500 : 1>>>(1);
    spin<<<1, 1>>>(1);
  };
  CHECK_THROWS_AS(time_kernel(fails_once), CudaError);
  CHECK_NOTHROW(time_kernel(fails_once));
}

#ifdef __CUDACC__
__global__ void write_to(int* address) { *address = 1; }

// Keep this last: nothing can use the GPU after it.
TEST_CASE("time_kernel gives an error for a kernel that fails while it runs (no sanitizer)") {
  NEEDS_GPU();
  CHECK_THROWS_AS(time_kernel([] { write_to<<<1, 1>>>(nullptr); }), CudaError);
}
#endif
