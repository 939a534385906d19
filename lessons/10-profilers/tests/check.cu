// The emulator runs the example with n = 20011.
// The simulation shows counts, with n = 32'768.
#include "../kernels.cuh"
#include "stopwatch/timing/cupti_tracer.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;

const std::vector<std::size_t> edge_case_sizes = {
    1, 255, 256, 257, pixels_per_block - 1, pixels_per_block, pixels_per_block + 1, 100'003};

// An independent reference: it sorts the pixels, and uses neither counts nor a table.
std::vector<Pixel> equalized(std::vector<Pixel> image) {
  std::vector<Pixel> sorted = image;
  std::sort(sorted.begin(), sorted.end());
  for (Pixel& pixel : image) {
    const auto at_or_below = std::upper_bound(sorted.begin(), sorted.end(), pixel) - sorted.begin();
    pixel = static_cast<Pixel>(255 * at_or_below / sorted.size());
  }
  return image;
}

TEST_CASE("each kernel is correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const std::size_t n : edge_case_sizes) {
    const std::vector<Pixel> pixels = random_values<Pixel>(n, n);
    std::vector<Count> expected(levels);
    for (const Pixel pixel : pixels) ++expected[pixel];
    const DeviceArray<Pixel> image(pixels);
    for (auto* launch_count : {launch_count_globally, launch_count_in_shared}) {
      TRYING(n, " pixels, with ",
             launch_count == launch_count_globally ? "count_globally" : "count_in_shared");
      const GuardedOutput<Count> counts(levels);
      GuardedOutput<Pixel> table(levels), result(n);
      result.poison(equalized(pixels));  // The usual poison, 255, is a valid result here.
      CUDA_CHECK(cudaMemset(counts.data(), 0, levels * sizeof(Count)));
      launch_count(image.data(), n, counts.data());
      launch_build_table(counts.data(), n, table.data());
      launch_apply_table(image.data(), n, table.data(), result.data());
      CHECK(counts.fault(expected) == "");
      CHECK(table.guard_fault() == "");
      CHECK(result.fault(equalized(pixels)) == "");
    }
  }
}

TEST_CASE("without CUPTI the tracer reports the problem and collects nothing") {
  CuptiTracer tracer("/no/such/libcupti.so");
  CHECK(tracer.problem().starts_with("it is missing"));
  CHECK(tracer.take().empty());
}

TEST_CASE("the tracer finds each copy and kernel once, in order (no sanitizer)") {
  NEEDS_GPU();
  constexpr std::size_t n = 1'000'003;
  const PinnedArray<Pixel> pinned(random_values<Pixel>(n, 6));
  const DeviceArray<Pixel> image(n);
  const DeviceArray<Count> counts(levels);
  CuptiTracer tracer;
  if (!tracer.problem().empty()) return testing::skip("CUPTI, because " + tracer.problem());
  CUDA_CHECK(cudaMemcpyAsync(image.data(), pinned.data(), n, cudaMemcpyDefault));
  CUDA_CHECK(cudaMemsetAsync(counts.data(), 0, counts.bytes()));
  launch_count_globally(image.data(), n, counts.data());
  CUDA_CHECK(cudaMemcpyAsync(pinned.data(), image.data(), n, cudaMemcpyDefault));
  finish_launches();

  std::string names;
  for (const GpuActivity& one : tracer.take()) {
    names += one.name + "; ";
    CHECK(one.end_us > one.start_us);
  }
  CHECK(names == "H2D copy; memset; count_globally; D2H copy; ");
  CHECK(CuptiTracer().problem().starts_with("another tool is using it"));
}
