// Lesson 12: a template that checks a kernel's result, times it, and compares it with a copy.
#include "kernels.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t n = 1 << 24;  // The number of floats in x and in y.

int main() try {
  if (!find_gpu("lessons/12-your-own-kernel/README.md")) return 0;
  // 1. Create the inputs, and compute the expected result on the CPU.
  const float a = 0.3F;
  std::vector<float> host_x(n), host_y(n), expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    host_x[i] = static_cast<float>(i % 1009 + 1) / 1009;
    host_y[i] = static_cast<float>(i % 997) / 997;
    expected[i] = a * host_x[i] + host_y[i];
  }
  const DeviceBuffer<float> x(host_x);  // Calls cudaMalloc and cudaMemcpy, and later cudaFree.

  // 2. Count the bytes that the kernel must move: it reads x and y, and writes y.
  const std::size_t bytes = 3 * sizeof(float) * n;

  // 3. Time a baseline: a copy that moves as many bytes. It reads half of them and writes half.
  const DeviceBuffer<char> from(bytes / 2), to(bytes / 2);
  from.poison();  // Sets every byte, so that the copy does not read uninitialized memory.
  const Timing copy = time_kernel([&] {
    CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDeviceToDevice));
  });
  print_bandwidth("cudaMemcpy", bytes, copy);

  // 4. For each version, check one launch first, because every launch changes y. Then time it.
  for (const unsigned threads : {256, 32}) {
    const std::string name = "blocks of " + std::to_string(threads);
    const DeviceBuffer<float> y(host_y);
    const auto launch = [&] {
      saxpy<<<blocks_for(n, threads), threads>>>(a, x.data(), y.data(), n);
    };
    launch();
    finish_launches();  // Waits for the kernel, and throws an exception if it failed.
    // The GPU and the CPU may round differently. Larger values need a larger tolerance.
    check_result(name, y.to_host(), expected, 1e-6);
    print_bandwidth(name.c_str(), bytes, time_kernel(launch));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
