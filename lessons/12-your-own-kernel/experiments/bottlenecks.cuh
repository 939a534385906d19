// One fast and five slow ways to double an array.
#pragma once

#include "stopwatch.cuh"

using namespace stopwatch;

// A grid-stride loop, so it is correct with any number of blocks.
__global__ void twice(const float* in, float* out, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    out[i] = 2 * in[i];
  }
}

// Each thread has four loads in flight, which is enough to reach the memory limit (lesson 07).
__global__ void twice_four_each(const float* in, float* out, std::size_t n) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * 4 + threadIdx.x;
  float values[4];
  for (std::size_t k = 0, i = first; k < 4; ++k, i += blockDim.x) values[k] = i < n ? in[i] : 0;
  for (std::size_t k = 0, i = first; k < 4; ++k, i += blockDim.x) {
    if (i < n) out[i] = 2 * values[k];
  }
}

// The threads of a warp access addresses that are 32 floats apart.
__global__ void twice_uncoalesced(const float* in, float* out, std::size_t n) {
  const std::size_t first = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * 32;
  for (std::size_t i = first; i < first + 32 && i < n; ++i) out[i] = 2 * in[i];
}

// The index of `copies` is not known at compile time, so the array cannot be in registers.
__global__ void twice_local_array(const float* in, float* out, std::size_t n, int factor) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float copies[64] = {};
  for (int k = 0; k < factor; ++k) copies[(threadIdx.x + k) % 64] = in[i];
  float sum = 0;
  for (const float copy : copies) sum += copy;
  out[i] = sum;
}

// Every thread also adds to one of only 32 sums in global memory.
__global__ void twice_with_atomics(const float* in, float* out, std::size_t n, float* sums) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = 2 * in[i];
  atomicAdd(&sums[i % 32], in[i]);
}

inline std::vector<float> doubled(std::vector<float> values) {
  for (float& value : values) value *= 2;
  return values;
}

// One candidate requests `shared_bytes` of shared memory per block, and does not use them.
inline Table five_bottlenecks(Lesson& lesson, std::size_t n, std::size_t shared_bytes) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n};
  Study study(
      lesson,
      {.title = "Five bottlenecks", .size = concat(n), .work = work, .id = "five-bottlenecks"});
  const std::vector<float> values = random_values<float>(n, 5);
  const float* in = study.input(values);
  float* out = study.output("out", doubled(values));
  auto* sums = study.scratch<float>(32);
  const unsigned blocks = blocks_for(n, 256);
  return study.time({
      {"fast", [&] { twice_four_each<<<blocks_for(n, 1024), 256>>>(in, out, n); }},
      {"32 blocks", [&] { twice<<<32, 256>>>(in, out, n); }},
      {"shared memory", [&] { twice<<<blocks, 256, shared_bytes>>>(in, out, n); }},
      {"local array", [&] { twice_local_array<<<blocks, 256>>>(in, out, n, 2); }},
      {"uncoalesced", [&] { twice_uncoalesced<<<blocks_for(n, 8192), 256>>>(in, out, n); }},
      {"atomics", [&] { twice_with_atomics<<<blocks, 256>>>(in, out, n, sums); }},
  });
}
