// The emulator runs the example with n = 259, steps = 5, repeats = 1.
// The simulation shows times, with n = 1024, repeats = 3.
#include "../kernels.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

std::vector<unsigned> on_the_cpu(std::vector<unsigned> values, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (unsigned& value : values) value = 3 * value + 1;
  }
  return values;
}

TEST_CASE("every way is correct at edge-case sizes") {
  RUNS_KERNELS();
  const Stream stream;
  for (const std::size_t n : {1, 255, 256, 257, 10'007}) {
    for (const int steps : {1, 2, 7}) {
      TRYING("n = ", n, ", ", steps, " steps");
      const std::vector<unsigned> first = random_values<unsigned>(n, n);
      GuardedOutput<unsigned> x(n);
      const auto fault_of = [&](const Launch& launch) {
        x.start_from(first);
        launch();
        finish_launches();
        return x.fault(on_the_cpu(first, steps));
      };
      for (const auto run : {run_synchronized, run_queued, run_fused}) {
        CHECK(fault_of([&] { run(x.data(), n, steps, stream); }) == "");
      }
      const ExecutableGraph graph =
          instantiate(capture(stream, [&] { run_queued(x.data(), n, steps, stream); }));
      for (int launch = 0; launch < 2; ++launch) {
        CHECK(fault_of([&] { CUDA_CHECK(cudaGraphLaunch(graph.get(), stream)); }) == "");
      }
    }
  }
}

struct AfterTwoSteps {
  __host__ __device__ unsigned operator()(std::size_t i) const {
    return 3 * (3 * Random<unsigned>{}(i) + 1) + 1;
  }
};

TEST_CASE("both kernels are correct with more than 2^31 elements (large)") {
  const std::size_t n = (std::size_t{1} << 31) + 11;
  NEEDS_GPU(n * sizeof(unsigned) + (256 << 20));
  const DeviceArray<unsigned> x(n);
  const Check check = matches(x.span(), AfterTwoSteps{});
  for (const auto run : {run_queued, run_fused}) {
    const Launch launch = [&] {
      fill(x.span(), Random<unsigned>{});
      run(x.data(), n, 2, nullptr);
    };
    CHECK(check(launch) == "");
  }
}
