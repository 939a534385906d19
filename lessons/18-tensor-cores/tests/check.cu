// The emulator runs the example with m = 24, n = 40, k = 72.
// The simulation shows counts, with m = 128, n = 128, k = 256.
#include "../kernels/steps.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

struct Sides {
  std::size_t m, n, k;
};

// A and B hold small integers. Every sum is then exact in fp32, so C has only one correct value.
struct Integers {
  std::uint64_t seed;
  __host__ __device__ float value(std::size_t i) const { return Random<std::int8_t>{seed}(i) % 8; }
  __host__ __device__ Number operator()(std::size_t i) const { return value(i); }
};
struct Product {
  Sides sides;
  __host__ __device__ Number operator()(std::size_t i) const {
    const std::size_t a = i / sides.n * sides.k, b = i % sides.n * sides.k;
    float sum = 0;
    for (std::size_t k = 0; k < sides.k; ++k)
      sum += Integers{1}.value(a + k) * Integers{2}.value(b + k);
    return sum;
  }
};

bool has_tensor_cores() {
  if (why_no_tensor_cores().empty()) return true;
  testing::skip("a GPU with tensor cores");
  return false;
}

// The steps that can do this job. On Hopper, that includes one in `stride` of the plans of tuned.
// Each call starts with the next plan.
std::vector<Step> steps_for([[maybe_unused]] const Matmul& job, [[maybe_unused]] unsigned stride) {
  std::vector<Step> all = steps;
#ifdef __CUDACC__
  if (why_no_hopper_steps(job).empty()) {
    static unsigned calls = 0;
    for (std::size_t i = calls++ % stride; i < hopper_plans().size(); i += stride) {
      const Plan& plan = hopper_plans()[i];
      all.push_back({plan.name(), [&plan](const Matmul& job) { plan.launch(job); }});
    }
  } else {
    std::erase_if(all, [](const Step& step) { return step.needs_hopper; });
  }
#endif
  return all;
}

// The matrices start `offset` numbers after an aligned address. NaNs lie around A and B.
void check_every_step(Sides sides, std::size_t offset = 0, unsigned stride = 1) {
  const GuardedOutput<Number> a(sides.m * sides.k, offset), b(sides.n * sides.k, offset);
  const GuardedOutput<Number> c(sides.m * sides.n, offset);
  fill(a.span(), Integers{1});
  fill(b.span(), Integers{2});
  std::vector<Number> expected(sides.m * sides.n);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = Product{sides}(i);

  const Matmul job{a.data(), b.data(), c.data(), sides.m, sides.n, sides.k};
  for (const Step& step : steps_for(job, stride)) {
    TRYING(sides.m, " x ", sides.n, " x ", sides.k, ", offset ", offset, ", with ", step.name);
    c.restart();
    step.launch(job);
    CHECK(c.fault(expected, sides.n) == "");
  }
}

TEST_CASE("every step is correct for partial tiles, several slices and unaligned rows") {
  RUNS_KERNELS();
  if (!has_tensor_cores()) return;
  for (const Sides sides : std::vector<Sides>{
           {1, 1, 1}, {129, 136, 8}, {127, 63, 65}, {17, 24, 264}, {3, 5, 64}, {13, 7, 127}}) {
    check_every_step(sides);
  }
  check_every_step({9, 16, 72}, 1);
}

TEST_CASE("the tolerance accepts a rounding step, and rejects a missing slice") {
  for (const std::size_t k : {64, 4096, 1 << 18}) {
    TRYING("k = ", k);
    const Tolerance accepts = matmul_tolerance(k);
    std::size_t rejected = 0;
    for (std::uint64_t element = 0; element < 16; ++element) {
      double sum = 0, shorter = 0;
      for (std::size_t i = 0; i < k; ++i) {
        if (i == k - 64) shorter = sum;
        sum += Random<float>{element}(2 * i) * Random<float>{element}(2 * i + 1);
      }
      CHECK(accepts(static_cast<double>(static_cast<float>(Number(static_cast<float>(sum)))), sum));
      rejected += accepts(shorter, sum) ? 0 : 1;
    }
    CHECK(rejected > 0);
  }
}

#ifdef __CUDACC__
TEST_CASE("every step is correct on both sides of each tile size") {
  NEEDS_GPU();
  if (!has_tensor_cores()) return;
  for (const std::size_t k : {8, 56, 64, 65, 72, 1096}) {
    for (const std::size_t side :
         {1, 8, 63, 64, 72, 127, 128, 136, 184, 200, 248, 256, 257, 264, 328}) {
      check_every_step({side, 40, k}, 0, 7);
      check_every_step({37, side, k}, 0, 7);
    }
  }
}

// The GPU computes the product only once. The host needs single values, for its messages.
struct StoredProduct {
  Product product;
  const Number* on_device;
  __host__ __device__ Number operator()(std::size_t i) const {
#ifdef __CUDA_ARCH__
    return on_device[i];
#else
    return product(i);
#endif
  }
};

void check_on_device(Sides sides, unsigned stride) {
  const DeviceArray<Number> a(sides.m * sides.k), b(sides.n * sides.k), c(sides.m * sides.n);
  fill(a.span(), Integers{1});
  fill(b.span(), Integers{2});
  const DeviceArray<Number> expected(c.size());
  fill(expected.span(), Product{sides});
  const Matmul job{a.data(), b.data(), c.data(), sides.m, sides.n, sides.k};
  for (const Step& step : steps_for(job, stride)) {
    TRYING(sides.m, " x ", sides.n, " x ", sides.k, ", with ", step.name);
    CHECK(matches(c.span(), StoredProduct{{sides}, expected.data()},
                  sides.n)([&] { step.launch(job); }) == "");
  }
}

TEST_CASE("every step is correct when a block computes several tiles (large)") {
  NEEDS_GPU(256 << 20);
  if (!has_tensor_cores()) return;
  check_on_device({4999, 3256, 72}, 1);  // Fewer slices than boxes of results.
  check_on_device({2999, 5256, 456}, 1);
}

TEST_CASE("every step is correct with more than 2^31 elements (large)") {
  const std::size_t side = (std::size_t{1} << 25) + 8;
  NEEDS_GPU(3 * side * 64 * sizeof(Number) + (256 << 20));
  if (!has_tensor_cores()) return;
  check_on_device({side, 64, 64}, 101);
  check_on_device({64, side, 64}, 101);
}

TEST_CASE("tuned chooses large tiles for large matrices, and splits K only for few tiles") {
  const std::vector<Plan> plans = {
      {128, 256, {2, 1}, 1, false, 66}, {128, 64, {}, 1, false, 132}, {128, 128, {}, 8, false, 16}};
  const auto choice = [&](std::size_t m, std::size_t n, std::size_t k) {
    return best_plan(plans, {nullptr, nullptr, nullptr, m, n, k}).name();
  };
  CHECK(choice(8192, 8192, 8192) == "128x256, 2x1 blocks");
  CHECK(choice(1024, 1024, 1024) == "128x64");
  CHECK(choice(128, 768, 14'336) == "128x128, K in 8 parts");
}
#endif
