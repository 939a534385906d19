// A job with an upload, a kernel and a download, cut into chunks that go down several streams.
#pragma once

#include <algorithm>

#include "stopwatch.cuh"

// One step of a random number generator: x becomes times * x + plus, modulo 2^32.
struct Step {
  std::uint32_t times = 1'664'525;
  std::uint32_t plus = 1'013'904'223;
  __host__ __device__ std::uint32_t operator()(std::uint32_t x) const { return times * x + plus; }
};

// Enough steps for the kernel to take about as long as a copy, so that there is something to hide.
constexpr int steps = 1000;

__global__ void advance(std::uint32_t* data, std::size_t n, Step step) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  std::uint32_t x = data[i];
  for (int k = 0; k < steps; ++k) x = step(x);
  data[i] = x;
}

inline void launch_advance(std::uint32_t* data, std::size_t n, cudaStream_t stream) {
  advance<<<stopwatch::blocks_for(n, 256), 256, 0, stream>>>(data, n, Step{});
}

// All the steps folded into one, which lets the host verify a large result quickly.
inline Step all_steps() {
  const Step one;
  Step all{.times = 1, .plus = 0};
  for (int k = 0; k < steps; ++k) all = {.times = one.times * all.times, .plus = one(all.plus)};
  return all;
}

// A stream keeps its own chunk's three stages in order. Different streams may overlap.
inline void process(const std::uint32_t* in, std::uint32_t* out, std::uint32_t* on_gpu,
                    std::size_t n, std::span<const stopwatch::Stream> streams) {
  const std::size_t chunk = (n + streams.size() - 1) / streams.size();
  for (std::size_t first = 0; first < n; first += chunk) {
    const std::size_t count = std::min(chunk, n - first);
    const std::size_t bytes = count * sizeof(std::uint32_t);
    const cudaStream_t stream = streams[first / chunk];
    CUDA_CHECK(cudaMemcpyAsync(on_gpu + first, in + first, bytes, cudaMemcpyHostToDevice, stream));
    launch_advance(on_gpu + first, count, stream);
    CUDA_CHECK(cudaMemcpyAsync(out + first, on_gpu + first, bytes, cudaMemcpyDeviceToHost, stream));
  }
  stopwatch::finish_launches();
}
