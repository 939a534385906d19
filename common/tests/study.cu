// Tests Study on the GPU and on the emulator. Times are compared only with work of known duration.
#include "testing/testing.cuh"
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

using namespace stopwatch;

namespace {

template <class T>
__global__ void set(T* out, T value) {
  out[threadIdx.x] = value;
}

// Doubles each value, and counts the launches whose input had not been reset.
__global__ void twice(int* values, int* stale) {
  if (threadIdx.x == 0 && values[0] != 1) ++*stale;
  values[threadIdx.x] *= 2;
}

// The cache is warm, because cache flushes take minutes under racecheck.
struct Fixture {
  Lesson lesson{{.name = "test"}, {.repeats = 3, .cache = Cache::warm}};
  Study study{lesson, {.title = "A study", .size = "2x3", .work = {.bytes_written = 24}}};
  // Returns the first sentence of the error message, and keeps the second in `counts`.
  std::string fault_of(const Launch& launch) {
    const std::string fault = study.time({{"it", launch}})["it"].fault;
    const std::size_t end = std::min(fault.find(". "), fault.size());
    counts = fault.substr(end);
    return fault.substr(0, end);
  }
  std::string counts{};
};

}  // namespace

TEST_CASE("a study verifies every output again for each candidate") {
  RUNS_KERNELS();
  Fixture f;
  int* a = f.study.output("a", std::vector<int>(6, 7));
  float* b = f.study.output("b", std::vector<float>(6, 1), Tolerance{.relative = 0.01}, 3);
  const auto fault_with = [&](unsigned count, float value) {
    return f.fault_of([&] {
      set<<<1, 6>>>(a, 7);
      set<<<1, count>>>(b, value);
    });
  };
  CHECK(fault_with(6, 1.005F) == "");
  CHECK(f.fault_of([] {}) ==
        "in 'a' at size 2x3, element 0 is -1 and should be 7: it was never written");
  CHECK(fault_with(6, 1.5F) == "in 'b' at size 2x3, row 0, column 0 is 1.5 and should be 1");
  CHECK(f.counts == ". 6 of 6 elements differ, and the largest error is 0.5");
  CHECK(fault_with(5, 1).ends_with("row 1, column 2 is nan and should be 1: it was never written"));
  CHECK(fault_with(7, 1).ends_with("a write past the end, at element 6"));
  CHECK(fault_with(6, 1) == "");
}

TEST_CASE("an expected value that equals the poison must still be written") {
  RUNS_KERNELS();
  Fixture f;
  std::uint8_t* white = f.study.output("white", std::vector<std::uint8_t>(6, 255));
  CHECK(f.fault_of([] {}).ends_with("element 0 is 0 and should be 255: it was never written"));
  CHECK(f.fault_of([&] { set<std::uint8_t><<<1, 6>>>(white, 255); }) == "");
}

TEST_CASE("a candidate cannot pass by using values that another left in scratch memory") {
  RUNS_KERNELS();
  Fixture f;
  int* between = f.study.scratch<int>(6);
  int* out = f.study.output("out", std::vector<int>(6, 7));
  const Launch second = [&] { CUDA_CHECK(cudaMemcpyAsync(out, between, 24, cudaMemcpyDefault)); };
  CHECK(f.fault_of([&] {
    set<<<1, 6>>>(between, 7);
    second();
  }) == "");
  CHECK(f.fault_of(second) != "");
}

TEST_CASE("a vector type takes a function for its tolerance") {
  RUNS_KERNELS();
  Fixture f;
  const auto close = [](float2 a, float2 b) { return std::hypot(a.x - b.x, a.y - b.y) < 0.1; };
  float2* out = f.study.output("out", std::vector<float2>(6, make_float2(1, 2)), close);
  CHECK(f.fault_of([&] { set<<<1, 6>>>(out, make_float2(1, 2.05F)); }) == "");
  CHECK(f.fault_of([&] { set<<<1, 6>>>(out, make_float2(1, 3)); }) != "");
}

TEST_CASE("an in-place input is reset before every launch, on its own stream") {
  RUNS_KERNELS();
  Fixture f;
  const Stream stream(cudaStreamNonBlocking);
  const DeviceArray<int> stale(std::vector{0});
  int* values = f.study.in_place("values", std::vector<int>(6, 1), std::vector<int>(6, 2));
  const Launch launch = [&] { twice<<<1, 6, 0, stream>>>(values, stale.data()); };
  const Table table = f.study.time({{"a", launch, stream}, {"b", launch, stream}, {"none", [] {}}});
  CHECK(table["a"].correct == true);
  CHECK(table["b"].time.samples == (on_emulator ? 0 : 3));
  CHECK(table["none"].fault.starts_with(
      "in 'values' at size 2x3, element 0 is 1 and should be 2: it was never written"));
  CHECK(table["none"].time.samples == 0);
  CHECK(stale.to_host()[0] == 0);
}

TEST_CASE("a study rejects a missing output, missing counts and unequal sizes") {
  RUNS_KERNELS();
  Fixture f;
  CHECK_THROWS_WITH(f.fault_of([] {}), doctest::Contains("the study has no output to verify"));
  CHECK_THROWS_WITH(Study(f.lesson, {.title = "No counts"}), doctest::Contains("both are zero"));
  CHECK_THROWS_WITH(f.study.in_place("y", std::vector{1}, std::vector{1, 2}),
                    "'y' has 1 initial values but 2 expected values. The two sizes must be equal");
}

TEST_CASE("a study needs no lesson") {
  RUNS_KERNELS();
  Study study({.title = "Alone", .work = {.bytes_written = 24}, .id = "own"},
              {.cache = Cache::warm, .repeats = 3});
  int* out = study.output("out", std::vector<int>(6, 7));
  const Table table = study.time({{"correct", [&] { set<<<1, 6>>>(out, 7); }}, {"wrong", [] {}}});
  CHECK(table["correct"].correct == true);
  CHECK(table["correct"].time.samples == (on_emulator ? 0 : 3));
  CHECK(table["wrong"].correct == false);
  CHECK(study.results().tables.at(0).id == "own");
}

#ifdef __CUDACC__
TEST_CASE("__half values are compared as numbers") {
  const Tolerance loose{.relative = 0.01};
  CHECK(loose(__half(1.005F), __half(1.0F)));
  CHECK_FALSE(loose(made_of<__half>(poison_byte), __half(1.0F)));
  CHECK(mismatch_text(0, __half(1.5F), __half(1.0F)) == "element 0 is 1.5 and should be 1");
}

template <class T>
void check_random_range() {
  std::vector<float> values;
  for (const T value : random_values<T>(100'000, 1)) values.push_back(static_cast<float>(value));
  const auto [least, most] = std::ranges::minmax(values);
  CHECK((least >= -1 && least < -0.99 && most > 0.99 && most < 1));
}

TEST_CASE("random __half and bfloat16 values are from -1 up to 1") {
  check_random_range<__half>();
  check_random_range<__nv_bfloat16>();
}

TEST_CASE("a reset is outside the timed region") {
  NEEDS_GPU();
  const Measurement result = measure([] { spin<<<1, 1>>>(100); }, {},
                                     {.repeats = 3, .reset = [] { spin<<<1, 1>>>(100'000); }});
  CHECK(result.time.min_us > 98);
  CHECK(result.time.min_us < 100'000);
}
#endif
