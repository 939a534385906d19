#include "testing/testing.cuh"
#include "variants.cuh"
#include "workload.cuh"

using namespace stopwatch;

// What is wrong with convert(in, out, n) on seeded random chars, or an empty string.
template <class Convert>
std::string fault_of(const Convert& convert, std::size_t n, std::size_t in_offset = 0,
                     std::size_t out_offset = 0) {
  auto chars = testing::random_values<std::int8_t>(in_offset + n, n);
  if (n > 0) chars.back() = -128;  // Even the shortest input shows a lost sign.
  const std::vector<float> expected(chars.data() + in_offset, chars.data() + chars.size());
  const DeviceArray<std::int8_t> in(chars);
  const testing::GuardedOutput<float> out(n, out_offset);
  convert(in.data() + in_offset, out.data(), n);
  return out.fault(expected);
}

// 1 to 5, a prime, and one either side of all that any variant's block covers.
std::vector<std::size_t> awkward_sizes() {
  std::vector<std::size_t> sizes = {1, 2, 3, 4, 5, 100'003};
  for (std::size_t edge = 16; edge <= 32'768; edge *= 2) {
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  }
  return sizes;
}

TEST_CASE("an element is five bytes, counted in 64 bits") {
  CHECK(work_of(10'240'000).bytes() == 51'200'000);
  CHECK(work_of(std::size_t{1} << 31).bytes() == 10'737'418'240);
}

TEST_CASE("every variant is right at awkward sizes") {
  NEEDS_GPU();
  for (const Variant& variant : variants) {
    for (const std::size_t n : awkward_sizes()) {
      INFO(variant.name, ", ", n, " elements");
      CHECK(fault_of(variant.launch, n) == "");
    }
  }
}

TEST_CASE("loads_first is right however few its blocks") {
  NEEDS_GPU();
  for (auto* kernel :
       {loads_first<1>, loads_first<2>, loads_first<4>, loads_first<8>, loads_first<16>}) {
    const auto launch = [&](const std::int8_t* in, float* out, std::size_t n) {
      kernel<<<3, block_threads>>>(in, out, n);
    };
    for (const std::size_t n : awkward_sizes()) {
      CAPTURE(n);
      CHECK(fault_of(launch, n) == "");
    }
  }
}

TEST_CASE("tuned takes any pair of pointers, and an empty input") {
  NEEDS_GPU();
  for (const std::size_t in_offset : {0, 1, 2, 3}) {
    for (const std::size_t out_offset : {0, 1, 2, 3, 4, 29, 31}) {
      for (const std::size_t n : {0, 1, 3, 30, 31, 32, 35, 2047, 2048, 2080, 10'007}) {
        INFO(n, " elements, in + ", in_offset, ", out + ", out_offset);
        CHECK(fault_of(launch_tuned, n, in_offset, out_offset) == "");
      }
    }
  }
}

TEST_CASE("every variant is right beyond 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 12'345;
  NEEDS_GPU(work_of(n).bytes() + (64 << 20));
  const DeviceArray<std::int8_t> in(n);
  const testing::GuardedOutput<float> out(n);
  fill(in.span(), Chars{});
  for (const Variant& variant : variants) {
    CAPTURE(variant.name);
    CHECK(matches(out.span(), Converted{})([&] { variant.launch(in.data(), out.data(), n); }) ==
          "");
    CHECK(out.guard_fault() == "");
  }
}
