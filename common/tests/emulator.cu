// The CUDA features that the emulator implements. Each case also runs on the GPU, so the two must
// agree.
#include <numeric>

#include "stopwatch.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

namespace {

__device__ unsigned my_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__global__ void number_threads(unsigned* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned i = block * blockDim.x * blockDim.y * blockDim.z + my_rank();
  out[i] = i;
}

// Each step passes every value to the next thread.
template <class T, int Steps>
__global__ void rotate(T* values) {
  extern __shared__ __align__(16) unsigned char storage[];
  T* ring = reinterpret_cast<T*>(storage);
  T mine = values[threadIdx.x];
  for (int step = 0; step < Steps; ++step) {
    ring[(threadIdx.x + 1) % blockDim.x] = mine;
    __syncthreads();
    mine = ring[threadIdx.x];
    __syncthreads();
  }
  values[threadIdx.x] = mine;
}

__constant__ float scale;
extern __shared__ float staged[];

__global__ void scale_sizes(float* values) {
  static __shared__ float factor;
  factor = scale;
  staged[0] = abs(values[0]);
  values[0] = isnan(staged[0]) ? 0 : factor * staged[0];
}

__global__ void average_bytes(unsigned* words) { words[0] = __vhaddu4(words[0], words[1]); }

__global__ void add_one(int* value) { *value += 1; }
__global__ void add_ten(int* value) { *value += 10; }

// Every thread reads what the first thread wrote, with no barrier in between.
__global__ void broadcast_without_barrier(unsigned* out) {
  __shared__ unsigned value;
  if (threadIdx.x == 0) value = blockIdx.x + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

// Each thread's value is its index. Every row of `out` shows where one shuffle takes values from.
__global__ void shuffle_indices(int* out) {
  const unsigned all = 0xFFFFFFFF;
  const int t = static_cast<int>(my_rank());
  out[t] = __shfl_sync(all, t, 35);
  out[64 + t] = __shfl_down_sync(all, t, 5);
  out[128 + t] = __shfl_up_sync(all, t, 3, 8);
  out[192 + t] = static_cast<int>(__shfl_xor_sync(all, 1.0 * t, 9));
  out[256 + t] = t % 32 < 16 ? __shfl_sync(0xFFFF, t, 0) : __shfl_sync(0xFFFF0000, t, 31);
}

__global__ void count_to_four(unsigned* counter) { atomicInc(counter, 4); }

}  // namespace

TEST_CASE("shuffles pass values within each warp") {
  RUNS_KERNELS();
  std::vector<int> expected(5 * 64);
  for (int t = 0; t < 64; ++t) {
    const int lane = t % 32, warp_start = t - lane;
    expected[t] = warp_start + 3;
    expected[64 + t] = lane < 27 ? t + 5 : t;
    expected[128 + t] = t % 8 >= 3 ? t - 3 : t;
    expected[192 + t] = t ^ 9;
    expected[256 + t] = warp_start + (lane < 16 ? 0 : 31);
  }
  const GuardedOutput<int> out(expected.size());
  shuffle_indices<<<2, dim3(16, 4)>>>(out.data());
  CHECK(out.fault(expected) == "");
}

TEST_CASE("atomicInc returns to zero after its limit") {
  RUNS_KERNELS();
  const DeviceArray<unsigned> counter(std::vector<unsigned>{0U});
  count_to_four<<<1, 7>>>(counter.data());
  CHECK(counter.to_host()[0] == 2);
}

TEST_CASE("a graph runs only when it is launched, with the arguments that were captured") {
  RUNS_KERNELS();
  const DeviceArray<int> values(std::vector<int>{0, 0});
  const Stream stream(cudaStreamNonBlocking);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_CHECK(cudaMemsetAsync(values.data(), 0, sizeof(int), stream));
  for (int k = 0; k < 2; ++k) add_ten<<<1, 1, 0, stream>>>(values.data() + k);
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
  CUDA_CHECK(cudaGraphDestroy(graph));
  CHECK(values.to_host() == std::vector{0, 0});
  for (int k = 0; k < 3; ++k) CUDA_CHECK(cudaGraphLaunch(executable, stream));
  finish_launches();
  CUDA_CHECK(cudaGraphExecDestroy(executable));
  CHECK(values.to_host() == std::vector{10, 30});
}

TEST_CASE("every thread of a three-dimensional grid runs once") {
  RUNS_KERNELS();
  std::vector<unsigned> expected(2 * 3 * 4 * 5 * 6 * 7);
  std::iota(expected.begin(), expected.end(), 0);
  const GuardedOutput<unsigned> out(expected.size());
  number_threads<<<dim3(2, 3, 4), dim3(5, 6, 7)>>>(out.data());
  CHECK(out.fault(expected) == "");
}

TEST_CASE("barriers work in a loop, with dynamic shared memory") {
  RUNS_KERNELS();
  std::vector<int> values = random_values<int>(1024, 1);
  const DeviceArray<int> on_device(values);
  int launches = 0;
  // clang-format off
  if (launches < 1 && values.size() > 1) rotate<std::common_type_t<int>, 5>
      <<< ++launches, static_cast<unsigned>(values.size() * 2 >> 1), (&on_device)->bytes() >>> (on_device.data());
  // clang-format on
  std::rotate(values.begin(), values.end() - 5, values.end());
  CHECK(on_device.to_host() == values);
  CHECK(launches == 1);
}

TEST_CASE("any expression can name the kernel of a launch, and is evaluated once") {
  RUNS_KERNELS();
  using Kernel = void (*)(int*);
  const DeviceArray<int> total(std::vector<int>{0});
  const Kernel kernels[] = {add_one, add_ten};
  const std::pair<int, Kernel> pair{0, add_one};
  const auto* pointer = &pair;
  const auto pick = [&](int k) { return kernels[k]; };
  int next = 0;
  kernels[next++]<<<1, 1>>>(total.data());
  if (next == 1) (*kernels[next])<<<1, 1>>>(total.data());
  pair.second<<<1, 1>>>(total.data());
  pointer->second<<<1, 1>>>(total.data());
  pick(1)<<<1, 1>>>(total.data());
  kernels[next++]<<<1, 1>>>(total.data());
  CHECK(total.to_host()[0] == 33);
  CHECK(next == 2);
}

TEST_CASE("constant memory, math without std::, and polling a stream all work") {
  RUNS_KERNELS();
  const DeviceArray<float> values(std::vector<float>{-0.75F});
  const float two = 2;
  CUDA_CHECK(cudaMemcpyToSymbol(scale, &two, sizeof two));
  scale_sizes<<<1, 1, sizeof(float)>>>(values.data());
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
  }
  CHECK(values.to_host()[0] == 1.5F);
}

TEST_CASE("__vhaddu4 averages each pair of bytes, and rounds down") {
  RUNS_KERNELS();
  const DeviceArray<unsigned> words(std::vector<unsigned>{0xFF'01'FF'00U, 0xFF'02'00'01U});
  average_bytes<<<1, 1>>>(words.data());
  CHECK(words.to_host()[0] == 0xFF'01'7F'00U);
}

TEST_CASE("launches beyond CUDA's limits fail, and launches at the limits succeed (no sanitizer)") {
  RUNS_KERNELS();
  const auto starts = [](dim3 grid, dim3 block, std::size_t shared_bytes = 0) {
    empty_kernel<<<grid, block, shared_bytes>>>();
    return cudaGetLastError() == cudaSuccess;
  };
  CHECK((starts(1, 1024) && starts(1, dim3(1, 1, 64)) && starts(1, 1, 48 << 10)));
  CHECK((starts(dim3(1, 65'535), 1) && starts(dim3(1, 1, 65'535), 1)));
  for (const dim3 grid : {dim3(0), dim3(1U << 31), dim3(1, 65'536), dim3(1, 1, 65'536)})
    CHECK_FALSE(starts(grid, 1));
  for (const dim3 block : {dim3(0), dim3(1025), dim3(32, 33), dim3(1, 1, 65)})
    CHECK_FALSE(starts(1, block));
  CHECK_FALSE(starts(1, 1, (48 << 10) + 1));
}

TEST_CASE("only a GPU reports a measured time") {
  RUNS_KERNELS();
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  empty_kernel<<<1, 1>>>();
  CUDA_CHECK(cudaEventRecord(stop));
  CHECK(std::isnan(elapsed_us(start, stop)) == testing::on_emulator);
  CHECK(std::isnan(measure([] { empty_kernel<<<1, 1>>>(); }, {}, {.repeats = 1}).time.median_us) ==
        testing::on_emulator);
}

TEST_CASE("the emulator shows a race that one order of threads would hide (no sanitizer)") {
  RUNS_KERNELS();
  const GuardedOutput<unsigned> out(4);
  broadcast_without_barrier<<<2, 2>>>(out.data());
  CHECK(out.guard_fault() == "");
  if (testing::on_emulator)
    CHECK(out.fault({1, 1, 2, 2}) != "");  // On a GPU, one warp may be correct.
}
