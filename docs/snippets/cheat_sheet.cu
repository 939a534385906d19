// The code of docs/cheat-sheet.md. It includes no header of the course, so you can paste any part.
// listing: start
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}
// end of listing

template <class Launch>
double host_timer_ms(const Launch& launch) {
  check(cudaDeviceSynchronize());  // Earlier work must not be part of the measurement.
  const auto start = std::chrono::steady_clock::now();
  launch();
  check(cudaGetLastError());       // Did the kernel start?
  check(cudaDeviceSynchronize());  // The launch is asynchronous, so wait for the kernel.
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::milli>(stop - start).count();
}

template <class Launch>
double event_timer_ms(const Launch& launch, cudaStream_t stream = nullptr) {
  cudaEvent_t start = nullptr, stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  check(cudaEventRecord(start, stream));  // Use the same stream as the kernel.
  launch();
  check(cudaGetLastError());
  check(cudaEventRecord(stop, stream));
  check(cudaEventSynchronize(stop));  // Wait until the GPU has reached the stop event.
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return ms;
}

template <class Launch>
double median_ms(const Launch& launch, cudaStream_t stream = nullptr) {
  for (int i = 0; i < 10; ++i) event_timer_ms(launch, stream);  // The warm-up is not counted.
  std::vector<double> samples(51);
  for (double& ms : samples) ms = event_timer_ms(launch, stream);
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

// The effective bandwidth in GB/s. One GB is 10^9 bytes.
inline double effective_gbps(std::size_t bytes_read, std::size_t bytes_written, double ms) {
  return static_cast<double>(bytes_read + bytes_written) / 1e9 / (ms / 1000);
}

__global__ void add_one(const int* in, int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + 1;
}

int main() {
  cudaDeviceProp gpu{};
  if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
    std::puts("No usable GPU. The recorded output is in docs/cheat-sheet.md");
    return 0;
  }
  std::printf("GPU: %s\n", gpu.name);
  const int n = 1 << 26;
  const std::size_t bytes = sizeof(int) * n;
  int *in = nullptr, *out = nullptr;
  check(cudaMalloc(&in, bytes));
  check(cudaMalloc(&out, bytes));
  check(cudaMemset(in, 0, bytes));

  // listing: use
  const auto launch = [&] { add_one<<<(n + 255) / 256, 256>>>(in, out, n); };
  const double ms = median_ms(launch);
  std::printf("events, median: %.3f ms, %.0f GB/s\n", ms, effective_gbps(bytes, bytes, ms));
  std::printf("host timer:     %.3f ms\n", host_timer_ms(launch));
  // end of listing

  std::vector<int> result(n);
  check(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(in));
  check(cudaFree(out));
  if (std::count(result.begin(), result.end(), 1) == n) return 0;
  std::fputs("add_one is wrong\n", stderr);
  return 1;
}
