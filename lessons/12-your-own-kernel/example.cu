// Lesson 12: verify your kernel, time it, and compare the time with a limit. Copy this file.
#include "kernels.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t n = 1 << 24;  // The number of floats in x and in y.

int main() try {
  if (!find_gpu("lessons/12-your-own-kernel/README.md")) return 0;
  // 1. The inputs, and the right answer from plain CPU code.
  const float a = 0.3F;
  std::vector<float> host_x(n), host_y(n), expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    host_x[i] = static_cast<float>(i % 1009 + 1) / 1009;
    host_y[i] = static_cast<float>(i % 997) / 997;
    expected[i] = a * host_x[i] + host_y[i];
  }
  const DeviceBuffer<float> x(host_x);

  // 2. The bytes that the problem must move: x and y are read, and y is written.
  const std::size_t bytes = 3 * sizeof(float) * n;

  // 3. The limit: a copy that moves as many bytes. It reads half of them, and writes half.
  const DeviceBuffer<char> from(bytes / 2), to(bytes / 2);
  from.poison();
  const Timing copy = time_kernel([&] {
    CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDeviceToDevice));
  });
  print_bandwidth("cudaMemcpy", bytes, copy);

  // 4. Each version: verify one launch first, because saxpy overwrites y. Then time it.
  for (const unsigned threads : {256, 32}) {
    const std::string name = "blocks of " + std::to_string(threads);
    const DeviceBuffer<float> y(host_y);
    const auto launch = [&] {
      saxpy<<<blocks_for(n, threads), threads>>>(a, x.data(), y.data(), n);
    };
    launch();
    finish_launches();
    // The GPU and the CPU may round differently. Larger values need a larger tolerance.
    check_result(name, y.to_host(), expected, 1e-6);
    print_bandwidth(name.c_str(), bytes, time_kernel(launch));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
