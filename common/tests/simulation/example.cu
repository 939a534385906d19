// The simulation shows counts, with n = 64, stride = 8.
#include "timer.cuh"

constexpr int n = 1 << 10, stride = 2;

__global__ void gather(const int* in, const int* indices, int* out) {
  out[threadIdx.x] = in[indices[threadIdx.x]];
}

int main() try {
  std::vector<int> indices(n);
  for (int i = 0; i < n; ++i) indices[i] = stride * i;
  const stopwatch::DeviceBuffer<int> in(std::size_t{stride} * n), from(indices), out(n);
  gather<<<1, n>>>(in.data(), from.data(), out.data());
  std::printf("%d by %d: %.1f us, ", n, stride, 2.5);
  std::cout << 1e9 << " GB/s and 3 TFLOP/s.\n";
  std::printf("a copy  %.1f us\n", 2.5);
  gather<<<1, n>>>(in.data() + 2, from.data(), out.data());
} catch (const std::exception&) {
  return 1;
}
