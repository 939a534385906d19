// The emulator runs the example with n = 10007.
// The simulation shows counts, with n = 16'384.
#include "../kernels/2_consecutive.cuh"
#include "../kernels/3_interleaved.cuh"
#include "../kernels/4_loads_first.cuh"
#include "../kernels/6_streaming.cuh"
#include "../kernels/7_tuned.cuh"
#include "testing/testing.cuh"
#include "wrong_kernels.cuh"

using namespace stopwatch;

struct Step {
  std::string name;
  void (*launch)(const std::int8_t* in, float* out, std::size_t n);
};

const std::vector<Step> steps = {{"naive", launch_naive<256>},
                                 {"16 consecutive", launch_consecutive<16>},
                                 {"128 consecutive", launch_consecutive<128>},
                                 {"16 interleaved", launch_interleaved<16>},
                                 {"128 interleaved", launch_interleaved<128>},
                                 {"16 loads first", launch_loads_first<16>},
                                 {"vectorized", launch_vectorized},
                                 {"streaming", launch_streaming},
                                 {"tuned", launch_tuned}};

// Runs convert(in, out, n) on seeded random chars. Returns the error, or an empty string.
template <class Convert>
std::string error_in(const Convert& convert, std::size_t n, std::size_t in_offset = 0,
                     std::size_t out_offset = 0) {
  auto chars = random_values<std::int8_t>(in_offset + n, n);
  if (n > 0) chars.back() = -128;  // So that even the shortest input tests the sign.
  const DeviceArray<std::int8_t> in(chars);
  const testing::Trial<float> trial{
      .size = concat(
          "n = ", n,
          in_offset + out_offset == 0 ? "" : concat(", in + ", in_offset, ", out + ", out_offset)),
      .expected = std::vector<float>(chars.data() + in_offset, chars.data() + chars.size()),
      .offset = out_offset};
  return trial.fault([&](float* out) { convert(in.data() + in_offset, out, n); });
}

// Returns the first error at these sizes: 1 to 5, around every number of elements that one block of
// a step converts, and a prime.
template <class Convert>
std::string first_error(const Convert& convert) {
  std::vector<std::size_t> sizes = {1, 2, 3, 4, 5};
  for (std::size_t edge = 16; edge <= 32'768; edge *= 2) {
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  }
  sizes.push_back(100'003);
  return testing::first_fault(sizes, [&](std::size_t n) { return error_in(convert, n); });
}

TEST_CASE("every step is correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const Step& step : steps) {
    INFO(step.name);
    CHECK(first_error(step.launch) == "");
  }
}

TEST_CASE("convert_loads_first is correct with a grid of only three blocks") {
  RUNS_KERNELS();
  for (auto* kernel : {convert_loads_first<1>, convert_loads_first<2>, convert_loads_first<4>,
                       convert_loads_first<8>, convert_loads_first<16>}) {
    const auto launch = [&](const std::int8_t* in, float* out, std::size_t n) {
      kernel<<<3, block_threads>>>(in, out, n);
    };
    CHECK(first_error(launch) == "");
  }
}

TEST_CASE("each form of tuned is correct with misaligned pointers and with an empty input") {
  RUNS_KERNELS();
  for (const std::size_t in_offset : {0, 1, 2, 3}) {
    for (const std::size_t out_offset : {0, 1, 2, 3, 4, 29, 31}) {
      for (const std::size_t n : {0, 1, 3, 30, 31, 32, 35, 2047, 2048, 2080, 4097, 10'007}) {
        for (auto* launch : {launch_with_loads<1>, launch_with_loads<2>, launch_with_loads<4>}) {
          CHECK(error_in(launch, n, in_offset, out_offset) == "");
        }
      }
    }
  }
}

struct RandomCharAsFloat {
  __host__ __device__ float operator()(std::size_t i) const { return Random<std::int8_t>{}(i); }
};

TEST_CASE("every step is correct with more than 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 12'345;
  NEEDS_GPU(5 * n + (64 << 20));
  const DeviceArray<std::int8_t> in(n);
  const GuardedOutput<float> out(n);
  fill(in.span(), Random<std::int8_t>{});
  const Check check = matches(out.span(), RandomCharAsFloat{});
  for (const Step& step : steps) {
    INFO(step.name);
    CHECK(check([&] { step.launch(in.data(), out.data(), n); }) == "");
    CHECK(out.guard_fault() == "");
  }
}

TEST_CASE("the check rejects each wrong kernel, and describes the error") {
  RUNS_KERNELS();
  using namespace wrong;
  CHECK(first_error(launch<skips_last_element>) ==
        "at n = 2: element 1 is nan and should be -128: it, or the data that it came from, was "
        "never written. 1 of 2 elements "
        "differs, and the largest error is infinite");
  CHECK(first_error(launch<writes_past_the_end>) == "at n = 1: a write past the end, at element 1");
  CHECK(first_error(launch<loses_the_sign>) ==
        "at n = 1: element 0 is 128 and should be -128. 1 of 1 elements differs, and the largest "
        "error is 256");
}

// Keep this test last. After a misaligned access, the process cannot use the GPU again.
TEST_CASE("the check rejects a misaligned vectorized access (no sanitizer)") {
  RUNS_KERNELS_TO_A_FAULT("at n = 5, in the kernel.*misaligned address");
  const std::string error = first_error(wrong::launch<wrong::is_misaligned>);
  CHECK(error.c_str() == doctest::Contains("at n = 5: "));
  CHECK(error.c_str() == doctest::Contains("misaligned address"));
}
