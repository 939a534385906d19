// The access counter, on kernels whose counts are easy to calculate by hand.
#include "access_counter.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;
using emulator::AccessCounts, emulator::count_accesses;

namespace {

__global__ void strided(const float* in, float* out, unsigned offset, unsigned stride) {
  for (unsigned k = 0; k < 3; ++k) out[64 * k + threadIdx.x] = in[offset + stride * threadIdx.x];
}

__device__ inline float4 widen(char4 c) { return make_float4(c.x, c.y, c.z, c.w); }

__global__ void vectorized(const char4* in, float4* out) {
  out[threadIdx.x] = widen(in[threadIdx.x]);
  __stcs(out + threadIdx.x, widen(__ldcs(in + threadIdx.x)));
}

__global__ void strided_shared(unsigned stride) {
  __shared__ float words[32 * 33];
  words[threadIdx.x] = 1;
  __syncthreads();
  words[stride * threadIdx.x] += 1;
}

__global__ void two_hinted_loads(const float* in, float* out) {
  const float first = threadIdx.x % 2 == 1 ? __ldg(in + threadIdx.x) : 0;
  out[threadIdx.x] = first + __ldg(in + 64 + threadIdx.x);
}

__global__ void odd_threads_only(float* out) {
  if (threadIdx.x % 2 == 1) out[(threadIdx.y * blockDim.x + threadIdx.x) * 8] = 1;
}

}  // namespace

TEST_CASE("the counter finds the sectors of each warp's request") {
  COUNTS_ACCESSES();
  const DeviceArray<float> in(4096), out(4096);
  const auto counts = [&](unsigned offset, unsigned stride) {
    return count_accesses([&] { strided<<<2, 64>>>(in.data(), out.data(), offset, stride); });
  };
  CHECK(counts(0, 1).global_loads.count == 2 * 2 * 3);
  CHECK(counts(0, 1).global_loads.mean() == 4);
  CHECK(counts(1, 1).global_loads.mean() == 5);
  CHECK(counts(0, 0).global_loads.mean() == 1);
  CHECK(counts(0, 8).global_loads.mean() == 32);
  CHECK(counts(0, 8).global_stores.mean() == 4);
  CHECK(counts(0, 8).shared_loads.count == 0);

  const AccessCounts half =
      count_accesses([&] { odd_threads_only<<<1, dim3(16, 4)>>>(out.data()); });
  CHECK(half.global_stores.count == 2);
  CHECK(half.global_stores.mean() == 16);
  CHECK(count_accesses([&] {
          two_hinted_loads<<<1, 32>>>(in.data(), out.data());
        }).global_loads.cost == 8);
}

TEST_CASE("the counter counts a vectorized access as one request") {
  COUNTS_ACCESSES();
  const DeviceArray<char4> in(32);
  const DeviceArray<float4> out(32);
  const AccessCounts counts = count_accesses([&] { vectorized<<<1, 32>>>(in.data(), out.data()); });
  CHECK(counts.global_loads.count == 2);
  CHECK(counts.global_loads.mean() == 4);
  CHECK(counts.global_stores.count == 2);
  CHECK(counts.global_stores.mean() == 16);
}

TEST_CASE("the counter finds bank conflicts, and none in a broadcast") {
  COUNTS_ACCESSES();
  for (const auto& [stride, degree] : {std::pair{0U, 1}, {1U, 1}, {2U, 2}, {32U, 32}, {33U, 1}}) {
    const AccessCounts counts =
        count_accesses([step = stride] { strided_shared<<<1, 32>>>(step); });
    CHECK(counts.shared_loads.mean() == degree);
    CHECK(counts.shared_stores.cost == 1 + degree);
    CHECK(counts.bank_conflicts == 2 * (degree - 1));
  }
}

TEST_CASE("a cold-cache sample first reads four times the L2 size, and a warm one does not") {
  COUNTS_ACCESSES();
  const auto bytes_read = [](Cache cache) {
    EventTimer timer(cache, nullptr);
    const AccessCounts counts = count_accesses([&] { timer.sample_us([] {}); });
    CHECK(counts.global_stores.count == 0);
    return 32 * counts.global_loads.cost;
  };
  CHECK(bytes_read(Cache::cold) == 4 * current_device().l2_bytes);
  CHECK(bytes_read(Cache::warm) == 0);
}
