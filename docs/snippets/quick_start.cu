#include "timer.cuh"
using namespace stopwatch;

__global__ void twice(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

int main() try {
  if (!find_gpu("README.md")) return 0;
  const int n = 1 << 25;
  const DeviceBuffer<float> in(std::vector<float>(n, 21)), out(n);
  const auto launch = [&] { twice<<<blocks_for(n, 256), 256>>>(in.data(), out.data(), n); };
  const Timing time = time_kernel(launch);  // Warms up, repeats, and returns the median.
  check_result("twice", out.to_host(), std::vector<float>(n, 42));
  print_bandwidth("twice", in.bytes() + out.bytes(), time);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
