#include "../experiments/chunks.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

std::vector<std::uint32_t> step_by_step(std::vector<std::uint32_t> values) {
  for (std::uint32_t& x : values) {
    for (int k = 0; k < steps; ++k) x = Step{}(x);
  }
  return values;
}

TEST_CASE("the combined step gives the same result as the separate steps") {
  const auto in = random_values<std::uint32_t>(1000, 3);
  std::vector<std::uint32_t> combined(in.size());
  std::transform(in.begin(), in.end(), combined.begin(), all_steps());
  CHECK(combined == step_by_step(in));
}

TEST_CASE("the chunked job is correct for any size, chunk count and kind of memory") {
  NEEDS_GPU();
  const std::vector<Stream> streams(16);
  for (const std::size_t n : {1, 15, 16, 17, 255, 256, 257, 4097, 30'011}) {
    std::vector<std::uint32_t> pageable_in = random_values<std::uint32_t>(n, n);
    const PinnedArray<std::uint32_t> pinned_in(pageable_in);
    const std::vector<std::uint32_t> expected = step_by_step(pageable_in);
    // The host's output has one poisoned element at each end.
    std::vector<std::uint32_t> framed(n + 2, UINT32_MAX);
    std::copy(expected.begin(), expected.end(), framed.begin() + 1);

    for (const std::size_t chunks : {1, 3, 16}) {
      for (const bool pinned : {false, true}) {
        INFO(n, " elements in ", chunks, " chunks, pinned: ", pinned);
        const GuardedOutput<std::uint32_t> on_gpu(n);
        std::vector<std::uint32_t> pageable_out(n + 2, UINT32_MAX);
        const PinnedArray<std::uint32_t> pinned_out(pageable_out);
        process(pinned ? pinned_in.data() : pageable_in.data(),
                (pinned ? pinned_out.data() : pageable_out.data()) + 1, on_gpu.data(), n,
                std::span(streams).first(chunks));
        CHECK(on_gpu.fault(expected) == "");
        CHECK((pinned ? pinned_out.to_host() : pageable_out) == framed);
      }
    }
  }
}

TEST_CASE("the default stream serializes blocking streams") {
  NEEDS_GPU();
  const std::vector<Stream> streams(8);
  CHECK(wall_us([&] {
          for (const Stream& stream : streams) {
            spin<<<1, 1, 0, stream>>>(2000);
            spin<<<1, 1>>>(1);
          }
          finish_launches();
        }) > 0.99 * 8 * 2000);
}

TEST_CASE("cudaMemcpyAsync into pageable memory waits for the preceding kernel") {
  NEEDS_GPU();
  const DeviceArray<int> on_gpu(std::vector{42});
  int pageable = 0;
  CHECK(wall_us([&] {
          spin<<<1, 1>>>(20'000);
          CUDA_CHECK(
              cudaMemcpyAsync(&pageable, on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
        }) > 0.99 * 20'000);
  CHECK(pageable == 42);
}
