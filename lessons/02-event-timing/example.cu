// Lesson 02: events measure the time between two points in a stream.
#include "kernels.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t n = 10'000;  // The number of ints in each vector.

__global__ void do_nothing() {}

// Returns the time between two events, in microseconds (us).
float us_between(cudaEvent_t from, cudaEvent_t to) {
  float ms = 0;
  CUDA_CHECK(cudaEventSynchronize(to));  // Waits until the GPU has reached the event.
  CUDA_CHECK(cudaEventElapsedTime(&ms, from, to));
  return 1000 * ms;
}

void time_phases(const std::vector<int>& a, const std::vector<int>& b,
                 const std::vector<int>& expected) {
  std::vector<int> sum(n);
  const DeviceBuffer<int> device_a(n), device_b(n), device_sum(n);  // Each calls cudaMalloc.
  const std::size_t bytes = n * sizeof(int);

  cudaEvent_t start, copied_in, added, copied_out, before_empty, after_empty;
  for (cudaEvent_t* event :
       {&start, &copied_in, &added, &copied_out, &before_empty, &after_empty}) {
    CUDA_CHECK(cudaEventCreate(event));
  }

  // The first runs are a warm-up (lesson 04). Each event keeps only its latest timestamp.
  for (int run = 0; run < 10; ++run) {
    device_sum.poison();
    CUDA_CHECK(cudaEventRecord(start));
    CUDA_CHECK(cudaMemcpy(device_a.data(), a.data(), bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(device_b.data(), b.data(), bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaEventRecord(copied_in));
    launch_add(device_a.data(), device_b.data(), device_sum.data(), n);
    CUDA_CHECK(cudaEventRecord(added));
    CUDA_CHECK(cudaMemcpy(sum.data(), device_sum.data(), bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaEventRecord(copied_out));

    spin<<<1, 1>>>(200);  // A delay of 200 us, during which the host queues the next three steps.
    CUDA_CHECK(cudaEventRecord(before_empty));
    do_nothing<<<1, 1>>>();
    CUDA_CHECK(cudaEventRecord(after_empty));
    CUDA_CHECK(cudaGetLastError());
  }
  check_result("add", sum, expected);

  std::printf("the whole job         %8.1f us\n", us_between(start, copied_out));
  std::printf("  host to device      %8.1f us\n", us_between(start, copied_in));
  std::printf("  the kernel          %8.1f us\n", us_between(copied_in, added));
  std::printf("  device to host      %8.1f us\n", us_between(added, copied_out));
  std::printf("an empty kernel       %8.1f us\n", us_between(before_empty, after_empty));

  for (cudaEvent_t event : {start, copied_in, added, copied_out, before_empty, after_empty}) {
    CUDA_CHECK(cudaEventDestroy(event));
  }
}

int main() try {
  if (!find_gpu("lessons/02-event-timing/README.md")) return 0;
  std::vector<int> a(n), b(n), expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    a[i] = static_cast<int>(i % 1000);
    b[i] = static_cast<int>(i % 77 + 1);
    expected[i] = a[i] + b[i];
  }
  time_phases(a, b, expected);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
