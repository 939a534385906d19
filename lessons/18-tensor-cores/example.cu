// Lesson 18: tensor cores multiply small matrices. The difficulty is to deliver their inputs.
#include <random>

#include "kernels/1_wmma.cuh"
#include "kernels/4_pipeline.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t m = 2048, n = 2048, k = 2048;

// The reference: one thread per element, with fp32 arithmetic and no tensor cores.
__global__ void reference(Matmul job) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= job.m * job.n) return;
  const Number *a = job.a + i / job.n * job.k, *b = job.b + i % job.n * job.k;
  float sum = 0;
  for (std::size_t j = 0; j < job.k; ++j)
    sum += static_cast<float>(a[j]) * static_cast<float>(b[j]);
  job.c[i] = Number(sum);
}

std::vector<Number> random_numbers(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> between(-1, 1);
  std::vector<Number> numbers(count);
  for (Number& number : numbers) number = Number(between(generator));
  return numbers;
}

int main() try {
  if (!find_gpu("lessons/18-tensor-cores/README.md")) return 0;
  if (const std::string reason = why_no_tensor_cores(); !reason.empty()) {
    std::printf("%s\n", reason.c_str());
    return 0;
  }
  std::printf("The numbers are %s.\n", uses_bf16 ? "bf16" : "fp16");
  DeviceBuffer<Number> a(random_numbers(m * k, 1)), b(random_numbers(n * k, 2)), c(m * n);
  const Matmul job{a.data(), b.data(), c.data(), m, n, k};
  reference<<<blocks_for(m * n, 256), 256>>>(job);
  finish_launches();
  const std::vector<Number> expected = c.to_host();

  // listing: measurements
  const auto report = [&](const char* name, void (*step)(const Matmul&)) {
    const auto launch = [&] { step(job); };
    const Timing time = verify_and_time(name, launch, c, expected, matmul_tolerance(k));
    const double tflops = 2.0 * m * n * k / time.median_us / 1e6;
    std::printf("%-10s %9.1f us %8.1f TFLOP/s\n", name, time.median_us, tflops);
  };
  report("wmma", launch_wmma);
  report("mma", launch_mma);
  report("swizzle", launch_swizzle);
  report("pipeline", launch_pipeline);
  // end of listing
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
