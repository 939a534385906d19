// These cases make CUDA calls fail on purpose, so they are in a separate program.
#include "testing/testing.cuh"

using namespace stopwatch;

TEST_CASE("measure throws for a failed launch, and still works afterward") {
  NEEDS_GPU();
  const Settings quick{.cache = Cache::warm, .repeats = 1};
  const auto time = [&](dim3 blocks, unsigned threads) {
    return measure([&] { empty_kernel<<<blocks, threads>>>(); }, {}, quick);
  };
  CHECK_THROWS_WITH_AS(time(1, 1500), doctest::Contains("1 to 1024 threads"), CudaError);
  CHECK_THROWS_WITH_AS(time(dim3(1, 65'536), 1), doctest::Contains("65535 blocks"), CudaError);
  CHECK_THROWS_WITH(measure([] { empty_kernel<<<1, 1, 64 << 10>>>(); }, {}, quick),
                    doctest::Contains("48 KiB of shared memory"));
  CHECK(time(1, 1024).time.samples == 1);
}

TEST_CASE("requesting too much GPU memory gives an error message") {
  NEEDS_GPU();
  CHECK_THROWS_WITH(DeviceArray<float>(std::size_t{1} << 40),
                    doctest::Contains("too little GPU memory: this size needs 4 TiB"));
  CHECK_NOTHROW(finish_launches());
}
