// Lesson 15: the block size matters because it changes the occupancy.
#include "kernels.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t n = 1 << 25;

int main() try {
  if (!find_gpu("lessons/15-occupancy/README.md")) return 0;
  std::vector<float> values(n), expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    values[i] = static_cast<float>(i % 1009);
    expected[i] = 2 * values[i];
  }
  DeviceBuffer<float> in(values), out(n);

  // listing: block sizes
  constexpr std::size_t shared_bytes = 0;  // Dynamic shared memory per block.
  for (const int threads : {8, 32, 64, 128, 256, 512, 768, 1024}) {
    const Occupancy occupancy = occupancy_of(twice, threads, shared_bytes);
    const int blocks = occupancy.wave;  // As many as the GPU can run at the same time.
    const auto launch = [&] { twice<<<blocks, threads, shared_bytes>>>(in.data(), out.data(), n); };
    const Timing time = verify_and_time("twice", launch, out, expected);
    std::printf("%4d threads per block, %2d blocks per SM, occupancy %3.0f%%: %7.1f GB/s\n",
                threads, occupancy.blocks_per_sm, occupancy.percent,
                bandwidth_gbps(2 * in.bytes(), time));
  }
  // end of listing
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
