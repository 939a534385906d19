// Tests timer.cuh in a file that defines its own CUDA_CHECK and also includes the library.
namespace {
int own_checks = 0;
}
#define CUDA_CHECK(call) (static_cast<void>(call), ++own_checks)

#include "timer.cuh"

#include "testing/testing.cuh"

using namespace stopwatch;
using doctest::Contains;

TEST_CASE("a user's own CUDA_CHECK is kept, and neither header relies on it") {
  RUNS_KERNELS();
  const std::vector<int> values = {1, 2};
  CHECK(DeviceBuffer<int>(values).to_host() == DeviceArray<int>(values).to_host());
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
  CHECK_THROWS_WITH(check_result("y", {-NAN, 2}, expected, 100), Contains("is nan, not 1"));
  CHECK_THROWS(check_result("y", {1}, expected));
  CHECK_THROWS(check_result<long long>("y", {INT64_MAX}, {INT64_MAX - 1}));
}

TEST_CASE("check_result shows both values in full, and compares large integers exactly") {
  CHECK_THROWS_WITH(check_result<double>("y", {0.1 + 0.2}, {0.3}),
                    "y is wrong: element 0 is 0.30000000000000004, not 0.29999999999999999");
  constexpr long long large = 1LL << 60;
  CHECK_THROWS_WITH(check_result<long long>("y", {large + 100}, {large}, 99),
                    "y is wrong: element 0 is 1152921504606847076, not 1152921504606846976");
  CHECK_NOTHROW(check_result<long long>("y", {large + 100}, {large}, 100));
  CHECK_THROWS(check_result<long long>("y", {INT64_MIN}, {INT64_MAX}, 10));
  CHECK_THROWS_WITH(check_result<std::int8_t>("y", {-1}, {65}), Contains("is -1, not 65"));
}

TEST_CASE("check_result refuses a check that proves nothing") {
  CHECK_THROWS_WITH(check_result<float>("y", {}, {}), "y has no elements to check");
  CHECK_THROWS_WITH(check_result<float>("y", {0, 0}, {1e-7F, 0}, 1e-6), Contains("all zeros"));
  CHECK_THROWS_WITH(check_result<float>("y", {5}, {6}, Tolerance{1}), Contains("all zeros"));
  CHECK_NOTHROW(check_result<float>("y", {1e-7F}, {1e-7F}, 1e-6));  // It needs no tolerance.
  CHECK_NOTHROW(check_result<float>("y", {1e-7F}, {0}, 1e-6));      // Zero is the right answer.
}

TEST_CASE("a relative tolerance grows with the expected value") {
  CHECK_NOTHROW(check_result<float>("y", {6.03125F, 600}, {6, 603}, Tolerance{1e-2}));
  CHECK_THROWS(check_result<float>("y", {6.03125F, 0.006F}, {6, 0.005F}, Tolerance{1e-2}));
}

TEST_CASE("the theoretical bandwidth counts two transfers per memory clock cycle") {
  CHECK(memory_peak_gbps(1000, 256) == 64);
}

TEST_CASE("print_bandwidth refuses a byte count that has overflowed") {
  const auto negative = static_cast<std::size_t>(INT32_MIN);
  CHECK_THROWS_WITH(print_bandwidth("y", negative, {112, 0}), Contains("overflow"));
  CHECK_THROWS_WITH(print_bandwidth("y", 0, {112, 0}), Contains("overflow"));
  CHECK_NOTHROW(print_bandwidth("y", 1000, {112, 0}));
}

namespace {

__global__ void add_to(const int* x, int* y, unsigned n) {
  if (threadIdx.x < n) y[threadIdx.x] += x[threadIdx.x];
}

__global__ void write_42(int* out, unsigned n) {
  if (threadIdx.x < n) out[threadIdx.x] = 42;
}

struct FiveInts {
  Timing time(const Launch& launch, const ResetFunction& reset = nullptr, Tolerance close = {}) {
    return verify_and_time("y", launch, y, std::vector<int>(5, 42), close, reset, Cache::warm);
  }
  DeviceBuffer<int> x{std::vector<int>(5, 21)}, y{5};
  Launch add = [this] { add_to<<<1, 32>>>(x.data(), y.data(), 5); };
  ResetFunction restore = [this] {
    STOPWATCH_CHECK(cudaMemcpy(y.data(), x.data(), y.bytes(), cudaMemcpyDeviceToDevice));
  };
};

}  // namespace

TEST_CASE("verify_and_time does not accept the result that an earlier kernel left") {
  RUNS_KERNELS();
  FiveInts job;
  CHECK_NOTHROW(job.time([&] { write_42<<<1, 32>>>(job.y.data(), 5); }));
  int calls = 0;
  CHECK_THROWS_WITH(job.time([&] { write_42<<<1, 32>>>(job.y.data(), ++calls + 3); }),
                    Contains("element 4 is -1, not 42"));
  CHECK(calls == 1);  // A wrong kernel is not timed.
}

TEST_CASE("verify_and_time refuses a kernel that works only at first, or every second time") {
  RUNS_KERNELS();
  FiveInts job;
  for (const int period : {INT32_MAX, 2}) {
    int calls = 0;
    const Launch launch = [&] { write_42<<<1, 32>>>(job.y.data(), calls++ % period == 0 ? 5 : 0); };
    CHECK_THROWS_WITH(job.time(launch), Contains("The first launch passed"));
  }
}

TEST_CASE("verify_and_time needs a reset for work in place, and calls it before every launch") {
  RUNS_KERNELS();
  FiveInts job;
  CHECK_THROWS_WITH(job.time(job.add), Contains("pass a reset"));
  int not_reset = 0;
  const Launch add_and_look = [&] {
    not_reset += job.y.to_host()[0] == 21 ? 0 : 1;
    job.add();
  };
  CHECK_NOTHROW(job.time(add_and_look, job.restore));
  CHECK(not_reset == 0);
  CHECK_THROWS_WITH(job.time([] {}, job.restore, Tolerance{0.6}), Contains("unchanged input"));
  const ResetFunction writes_result = [&] { write_42<<<1, 32>>>(job.y.data(), 5); };
  CHECK_THROWS_WITH(job.time([] {}, writes_result), Contains("unchanged input"));
}

TEST_CASE("verify_and_time refuses a total that is never zeroed, even within the tolerance") {
  RUNS_KERNELS();
  FiveInts job;
  const Launch add_twice = [&] {
    job.add();
    job.add();
  };
  CHECK_THROWS_WITH(job.time(add_twice, nullptr, Tolerance{0.1}), Contains("is never reset"));
}

TEST_CASE("an error that an earlier call left is not blamed on the launch (no sanitizer)") {
  RUNS_KERNELS();
  FiveInts job;
  const auto timers = std::vector<Launch>{[&] { job.time(job.add, job.restore); },
                                          [&] { time_kernel(job.add, Cache::warm); },
                                          [&] { measure(job.add, {}, {.cache = Cache::warm}); }};
  for (const Launch& time : timers) {
    spin<<<1, 1500>>>(1);
    CHECK_THROWS_WITH_AS(time(), Contains("an earlier CUDA call or kernel failed"), CudaError);
    CHECK_NOTHROW(time());
  }
}

TEST_CASE("a buffer waits for work on a non-blocking stream") {
  NEEDS_GPU();
  const Stream own(cudaStreamNonBlocking);
  const DeviceBuffer<int> out(std::vector<int>(1, 0));
  const auto write_late = [&] {
    spin<<<1, 1, 0, own>>>(20'000);
    write_42<<<1, 1, 0, own>>>(out.data(), 1);
  };
  for (int round = 0; round < 2; ++round) {  // Loading a kernel can synchronize.
    write_late();
    CHECK(out.to_host()[0] == 42);
    write_late();
    out.poison();
    CHECK(out.to_host()[0] == -1);
  }
}

TEST_CASE("a launch that fails gives an error, and never a time (no sanitizer)") {
  RUNS_KERNELS();
  CHECK_THROWS_WITH_AS(time_kernel([] { spin<<<1, 1500>>>(1); }), Contains("1 to 1024 threads"),
                       CudaError);
  const Launch too_high = [] { spin<<<dim3(1, 65'536), 1>>>(1); };
  CHECK_THROWS_WITH_AS(measure(too_high, {}), Contains("65535 blocks"), CudaError);
  int calls = 0;  // It must also throw if a later launch fails and a valid launch follows it.
  const auto fails_once = [&] {
    spin<<<1, ++calls == 4 ? 1500 : 1>>>(1);
    spin<<<1, 1>>>(1);
  };
  CHECK_THROWS_AS(time_kernel(fails_once), CudaError);
  CHECK_NOTHROW(time_kernel(fails_once));
}
