// Lesson 11: few operations per byte make a kernel memory-bound, and many make it compute-bound.
#include "kernels/elementwise.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t n = 1 << 24;  // The number of floats.
constexpr int most_steps = 1024;    // The largest number of multiply-adds per float.

int main() try {
  if (!find_gpu("lessons/11-roofline/README.md")) return 0;
  constexpr std::size_t period = 1009;  // The input repeats, so that the CPU can check it quickly.
  std::vector<float> values(n), expected(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = static_cast<float>(i % period) / period;
  const DeviceBuffer<float> in(values), out(n);

  std::printf("multiply-adds   operations per byte   time, us     GB/s   GFLOP/s\n");
  for (int steps = 1; steps <= most_steps; steps *= 4) {
    out.poison();
    const double us =
        time_kernel([&] { launch_with_steps(in.data(), out.data(), n, steps); }).median_us;

    std::vector<float> one_period(period);
    for (std::size_t i = 0; i < period; ++i) {
      one_period[i] = static_cast<float>(i) / period;
      for (int s = 0; s < steps; ++s) one_period[i] = step(one_period[i]);
    }
    for (std::size_t i = 0; i < n; ++i) expected[i] = one_period[i % period];
    check_result("with_steps", out.to_host(), expected);

    const double bytes = 2.0 * sizeof(float) * n;  // Each float is read once and written once.
    const double operations = 2.0 * steps * n;     // A multiply-add counts as two.
    std::printf("%13d %21.2f %10.1f %8.0f %9.0f\n", steps, operations / bytes, us, bytes / us / 1e3,
                operations / us / 1e3);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
