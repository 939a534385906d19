// Kernels whose behavior on a GPU is undefined. The emulator must not let them pass.
#include "stopwatch.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;

namespace {

__shared__ int outside_a_kernel;

// Each block adds to shared memory that it never set to zero, and leaves zeros for the next block.
template <class T>
__global__ void never_cleared(T* out) {
  __shared__ T first[2], second;
  extern __shared__ int dynamic[];
  T* mine = out + 4 * blockIdx.x;
  mine[0] = first[1] + 1;
  mine[1] = second + 1;
  mine[2] = dynamic[0] + 1;
  mine[3] = outside_a_kernel + 1;
  first[1] = second = dynamic[0] = outside_a_kernel = 0;
}

__global__ void barrier_for_some(unsigned first, unsigned last) {
  if (threadIdx.x >= first && threadIdx.x <= last) __syncthreads();
}

__global__ void barrier_in_each_branch() {
  threadIdx.x % 2 == 0 ? __syncthreads() : __syncthreads();  // NOLINT(*-clone, *-redundant-*)
}

__global__ void barrier_in_uneven_loop(unsigned n) {
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
}

__global__ void barrier_for_some_blocks(int* count) {
  if (blockIdx.x % 2 == 0) return;
  __syncthreads();
  atomicAdd(count, 1);
}

__global__ void shuffle_before_barrier() {
  if (threadIdx.x < 16) __shfl_down_sync(0xFFFFFFFF, 1.0F, 1);
  __syncthreads();
}

__global__ void shuffle_for_some(float* out, unsigned mask, unsigned count) {
  if (threadIdx.x < count) out[threadIdx.x] = __shfl_down_sync(mask, 1.0F, 1);
}

}  // namespace

TEST_CASE("a shuffle that some threads of its mask skip is caught") {
  EMULATOR_STOPS_WITH("shuffle_before_barrier.*warp function.*is in divergent code");
  shuffle_before_barrier<<<1, 32>>>();
}

TEST_CASE("a shuffle by a thread outside its mask is caught") {
  EMULATOR_STOPS_WITH("shuffle_for_some.*not in the mask");
  shuffle_for_some<<<1, 32>>>(nullptr, 0, 16);
}

TEST_CASE("a shuffle from a thread that has ended or is outside its mask gives poison") {
  const DeviceArray<float> out(2);
  for (const unsigned mask : {0b11U, 0xFFFFFFFFU, 0xFFFFFFFFU}) {  // The thread order alternates.
    shuffle_for_some<<<1, 32>>>(out.data(), mask, 2);
    CHECK(out.to_host()[0] == 1);
    CHECK(std::isnan(out.to_host()[1]));
  }
}

TEST_CASE("synchronizing during a capture is caught") {
  EMULATOR_STOPS_WITH("synchronizes is not allowed between cudaStreamBeginCapture");
  const Stream stream;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  finish_launches();
}

TEST_CASE("using the default stream during a capture is caught") {
  EMULATOR_STOPS_WITH("default stream is not allowed between cudaStreamBeginCapture");
  const Stream stream;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  empty_kernel<<<1, 1>>>();
}

TEST_CASE("shared memory does not start at zero, in any block") {
  const GuardedOutput<float> floats(12);
  const GuardedOutput<int> ints(12);
  never_cleared<<<3, 1, sizeof(int)>>>(floats.data());
  never_cleared<<<3, 1, sizeof(int)>>>(ints.data());
  for (const float value : floats.to_host()) CHECK_FALSE(std::abs(value - 1) < 0.5);
  CHECK(ints.to_host() == std::vector<int>(12, 0));
}

TEST_CASE("global memory does not start near zero") {
  CHECK(std::isnan(DeviceArray<float>(1).to_host()[0]));
}

TEST_CASE("a barrier that the last threads skip is caught") {
  EMULATOR_STOPS_WITH("barrier_for_some.*line [0-9]+ is in divergent code: other threads ended");
  barrier_for_some<<<1, 64>>>(0, 15);
}

TEST_CASE("a barrier that the first threads skip is caught") {
  EMULATOR_STOPS_WITH("divergent code: other threads ended");
  barrier_for_some<<<1, 64>>>(32, 63);
}

TEST_CASE("a different barrier in each branch is caught") {
  EMULATOR_STOPS_WITH("divergent code: other threads wait at a different one");
  barrier_in_each_branch<<<1, 64>>>();
}

TEST_CASE("a barrier under a condition that is the same for the whole block is allowed") {
  const DeviceArray<int> count(std::vector<int>{0});
  barrier_for_some<<<2, 64>>>(0, 63);
  barrier_in_uneven_loop<<<2, 64>>>(128);
  barrier_for_some_blocks<<<4, 64>>>(count.data());
  CHECK(count.to_host()[0] == 128);
}

TEST_CASE("a refused pinned buffer is halved, or gets a message that names the cause") {
  CHECK(pinnable_bytes(4096) == 4096);
  CHECK(pinnable_bytes(1026 << 20) == 513 << 20);  // The emulator refuses more than 1 GiB.
  CHECK_THROWS_WITH(require_pinned(cudaErrorMemoryAllocation, 1 << 30),
                    doctest::Contains("refused to pin 1 GiB"));
}

TEST_CASE(
    "in WSL, an array that almost fills the GPU is refused, although cudaMalloc would succeed") {
  NEEDS_LINUX();
#ifdef __linux__
  setenv("WSL_DISTRO_NAME", "Ubuntu", 1);
#endif
  CHECK(current_device().wddm);
  CHECK_THROWS_WITH(DeviceArray<char>(1000 << 20), doctest::Contains("only 896 MiB is free"));
  CHECK(DeviceArray<char>(2 << 20).size() == 2 << 20);
}
