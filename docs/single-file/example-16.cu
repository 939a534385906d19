// Generated from lessons/16-reduction/example.cu and its headers. main() is at the end.
// Compile and run: nvcc -std=c++17 -O3 -arch=native example-16.cu --run
// Lesson 16: five ways to sum an array.

// ---- kernels/2_shared_tree.cuh ----
// Step 2: each block adds its elements in shared memory, and needs only one atomic addition.

// ---- kernels/1_atomic.cuh ----
// Step 1: one atomic addition per element.

// ---- timer.cuh ----
// Times CUDA kernels correctly. Copy this one file into your project. It needs only C++17 and the
// CUDA runtime. Lesson 04 explains how it works.
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// Throws an exception if a CUDA call fails. If you already define CUDA_CHECK, yours is kept.
#define STOPWATCH_CHECK(call) ::stopwatch::throw_on_error((call), #call, __FILE__, __LINE__)
#ifndef CUDA_CHECK
#define CUDA_CHECK STOPWATCH_CHECK
#endif

namespace stopwatch {

struct CudaError : std::runtime_error {
  CudaError(cudaError_t code, const std::string& text) : std::runtime_error(text), status(code) {}
  cudaError_t status;
};

// Returns CUDA's error name and message. For the most common errors, it adds the fix.
inline std::string explain(cudaError_t status) {
  std::string text = std::string(cudaGetErrorName(status)) + ", " + cudaGetErrorString(status);
  if (text.back() == '.') text.pop_back();
  if (status == cudaErrorUnsupportedPtxVersion) text += ". The toolkit is newer than the driver";
  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorNoKernelImageForDevice) {
    text += ". Rebuild for this GPU, with nvcc -arch=native or -DCMAKE_CUDA_ARCHITECTURES=native";
    text += ". Below compute capability 7.5, use CUDA 12";
  }
  if (status == cudaErrorMemoryAllocation) text += ". Use less data, or close other GPU programs";
  if (status == cudaErrorMisalignedAddress) text += ". Align each access to its size (lesson 07)";
  return text;
}

inline void throw_on_error(cudaError_t status, const char* call, const char* path, int line) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that the next check does not report it again.
  std::string text = path + (std::string(path).find_last_of("/\\") + 1);  // The file name only.
  text += ":" + std::to_string(line) + ": " + call + ": " + explain(status);
  // CUDA reports an invalid launch as an invalid configuration or as an invalid value.
  if (status == cudaErrorInvalidConfiguration ||
      (status == cudaErrorInvalidValue && std::string(call) == "cudaGetLastError()"))
    text += ". A launch takes 1 to 1024 threads per block, 1 to 65535 blocks in y and z, and " +
            std::string("at most 48 KiB of shared memory unless cudaFuncSetAttribute allows more");
  throw CudaError(status, text);
}

// A launch returns no status. This checks for a launch error, then synchronizes and checks again.
inline void finish_launches() {
  STOPWATCH_CHECK(cudaGetLastError());
  STOPWATCH_CHECK(cudaDeviceSynchronize());
}

// Returns the number of blocks that `count` elements need, rounded up.
inline unsigned blocks_for(std::size_t count, std::size_t per_block) {
  const std::size_t blocks = (count + per_block - 1) / per_block;
  if (blocks > INT32_MAX) throw std::runtime_error("this size needs more than 2^31 - 1 blocks");
  return static_cast<unsigned>(blocks);
}

// An array in device memory. The destructor frees it.
template <class T>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t count) : size_(count) {
    if (count > SIZE_MAX / sizeof(T)) throw std::bad_alloc();
    T* memory = nullptr;
    STOPWATCH_CHECK(cudaMalloc(&memory, bytes()));
    data_.reset(memory);
  }
  explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size()) {
    STOPWATCH_CHECK(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
    finish_launches();  // cudaMemcpy may return before the data has reached the device.
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    STOPWATCH_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }
  // Sets all bits to 1 (NaN in a float, -1 in an int), so that an old result cannot pass a check.
  void poison() const { STOPWATCH_CHECK(cudaMemset(data(), 0xFF, bytes())); }

 private:
  std::size_t size_;
  std::unique_ptr<T, cudaError_t (*)(void*)> data_{nullptr, cudaFree};
};

// A CUDA event that the destructor destroys. Pass it wherever CUDA expects a cudaEvent_t.
class Event {
 public:
  explicit Event(unsigned flags = 0) {
    cudaEvent_t event = nullptr;
    STOPWATCH_CHECK(cudaEventCreateWithFlags(&event, flags));
    event_.reset(event);
  }
  operator cudaEvent_t() const { return event_.get(); }

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

// Synchronizes on `stop`, and returns the time between the two events in microseconds.
inline double elapsed_us(cudaEvent_t start, cudaEvent_t stop) {
  float ms = 0;
  STOPWATCH_CHECK(cudaEventSynchronize(stop));
  STOPWATCH_CHECK(cudaEventElapsedTime(&ms, start, stop));
  return 1e3 * ms;
}

enum class Cache : std::uint8_t { cold, warm };  // cold: flush the L2 cache before each sample.

struct Timing {
  double median_us, spread_percent;  // Spread: the interquartile range divided by the median.
};

#ifdef __CUDACC__  // A plain C++ compiler cannot compile kernels.
// Reads the GPU's global timer, in nanoseconds. It does not depend on the SM clock frequency.
__device__ inline std::uint64_t gpu_now_ns() {
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

__device__ inline void spin_for(double us) {
  const std::uint64_t end = gpu_now_ns() + static_cast<std::uint64_t>(us * 1e3);
  while (gpu_now_ns() < end) continue;
}

// A kernel that runs for `us` microseconds on any GPU.
[[maybe_unused]] static __global__ void spin(double us) { spin_for(us); }

// Flushes the L2 cache. The store never runs, but it stops the compiler from removing the load.
[[maybe_unused]] static __global__ void read_zeros(uint4* zeros, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const uint4 four = i < n ? zeros[i] : uint4{};
  if ((four.x | four.y | four.z | four.w) != 0) zeros[i] = uint4{};
}

// Takes one sample at a time: cache flush, delay, start event, your launch, stop event.
class EventTimer {
 public:
  EventTimer(Cache cache, cudaStream_t stream)
      : stream_(stream), n_(cache == Cache::cold ? 4 * l2_bytes() / sizeof(uint4) : 0), zeros_(n_) {
    if (n_ > 0) STOPWATCH_CHECK(cudaMemsetAsync(zeros_.data(), 0, zeros_.bytes(), stream));
  }

  template <class Launch>
  double sample_us(const Launch& launch) {
    // The flush only reads. Writes would stay in the L2, and their write-back would be timed.
    if (n_ > 0) read_zeros<<<blocks_for(n_, 256), 256, 0, stream_>>>(zeros_.data(), n_);
    // During this delay the host queues the next three steps, so launch overhead is not timed.
    spin<<<1, 1, 0, stream_>>>(delay_us_);
    STOPWATCH_CHECK(cudaEventRecord(start_, stream_));
    launch();
    STOPWATCH_CHECK(cudaGetLastError());
    STOPWATCH_CHECK(cudaEventRecord(stop_, stream_));
    host_was_late_ = cudaEventQuery(start_) == cudaSuccess;
    if (host_was_late_) delay_us_ = std::min(2 * delay_us_, 2000.0);
    STOPWATCH_CHECK(cudaDeviceSynchronize());
    return elapsed_us(start_, stop_);
  }
  [[nodiscard]] bool host_was_late() const { return host_was_late_; }

 private:
  static std::size_t l2_bytes() {
    int device = 0, bytes = 0;
    STOPWATCH_CHECK(cudaGetDevice(&device));
    STOPWATCH_CHECK(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device));
    return bytes;
  }

  cudaStream_t stream_;
  std::size_t n_;
  DeviceBuffer<uint4> zeros_;
  Event start_, stop_;
  double delay_us_ = 50;
  bool host_was_late_ = false;
};

// Times the work that `launch` queues on `stream`. It calls `launch` many times.
template <class Launch>
Timing time_kernel(const Launch& launch, Cache cache = Cache::cold, cudaStream_t stream = nullptr) {
  using namespace std::chrono;
  EventTimer timer(cache, stream);
  std::size_t free = 0, total = 0;  // On Windows, data that does not fit goes to host memory.
  STOPWATCH_CHECK(cudaMemGetInfo(&free, &total));
  if (free < 64 << 20) std::fputs("GPU memory is full. On Windows this may time PCIe.\n", stderr);
  timer.sample_us(launch);  // Warm-up: the first launch, then 10 ms of further launches.
  for (auto end = steady_clock::now() + 10ms; steady_clock::now() < end;) timer.sample_us(launch);
  const auto end = steady_clock::now() + 100ms;
  std::vector<double> us;
  while (us.size() < 5 || steady_clock::now() < end) us.push_back(timer.sample_us(launch));
  std::sort(us.begin(), us.end());
  const std::size_t n = us.size();
  return {us[n / 2], 100 * (us[3 * n / 4] - us[n / 4]) / us[n / 2]};
}
#endif

// Prints a time and its effective bandwidth. `bytes` is the bytes read plus the bytes written.
inline void print_bandwidth(const char* name, std::size_t bytes, Timing time) {
  std::printf("%-24s %9.1f us  (spread %4.1f%%) %8.1f GB/s\n", name, time.median_us,
              time.spread_percent, static_cast<double>(bytes) / time.median_us / 1e3);
}

// Throws if an element differs from its expected value by more than `tolerance`, or is NaN.
template <class T>
void check_result(const std::string& name, const std::vector<T>& found,
                  const std::vector<T>& expected, double tolerance = 0) {
  if (found.size() != expected.size()) throw std::runtime_error(name + " has the wrong size");
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double got = found[i], want = expected[i];
    if (found[i] == expected[i] || (tolerance > 0 && std::abs(got - want) <= tolerance)) continue;
    char text[96];
    std::snprintf(text, sizeof text, " is wrong: element %zu is %.9g, not %.9g", i, got, want);
    throw std::runtime_error(name + text);
  }
}

// Prints the GPU's name. Without a GPU, it prints where to find recorded output and returns false.
inline bool find_gpu(const char* page) {
  cudaDeviceProp gpu{};
  const cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
  if (status == cudaSuccess) return std::printf("GPU: %s\n", gpu.name) > 0;
  std::printf("No usable GPU (%s). The recorded output is in %s\n", cudaGetErrorName(status), page);
  return false;
}

}  // namespace stopwatch
// ---- end of timer.cuh ----

constexpr unsigned block_threads = 512;

// All threads add to the same address, so their additions are serialized.
__global__ void sum_atomic(const float* in, std::size_t n, float* sum) {
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i < n) atomicAdd(sum, in[i]);
}

// At least one block, because the sum of no elements must also be written.
inline unsigned blocks_for_sum(std::size_t n, std::size_t elements = block_threads) {
  return std::max(1U, stopwatch::blocks_for(n, elements));
}

inline void launch_atomic(const float* in, std::size_t n, float* sum) {
  CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
  sum_atomic<<<blocks_for_sum(n), block_threads>>>(in, n, sum);
}
// ---- end of kernels/1_atomic.cuh ----

// In each round, the second half of the remaining values is added to the first half.
__global__ void sum_tree(const float* in, std::size_t n, float* sum) {
  __shared__ float values[block_threads];
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  values[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();  // The previous round must be complete.
    if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(sum, values[0]);
}

inline void launch_tree(const float* in, std::size_t n, float* sum) {
  CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
  sum_tree<<<blocks_for_sum(n), block_threads>>>(in, n, sum);
}
// ---- end of kernels/2_shared_tree.cuh ----

// ---- kernels/5_tuned.cuh ----
// Step 5: one launch that gives the same bits in every run. It needs no memset before it.

// ---- kernels/4_vectorized.cuh ----
// Step 4: each thread first adds many elements, in a grid-stride loop with vectorized loads.

// ---- kernels/3_shuffles.cuh ----
// Step 3: each warp adds its values with shuffles. This needs one __syncthreads() instead of nine.

constexpr unsigned all_lanes = 0xFFFFFFFF;  // One bit for each thread of a warp.

// Lane 0 gets the sum of the warp's 32 values.
__device__ inline float warp_sum(float value) {
  for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(all_lanes, value, half);
  return value;
}

// Thread 0 gets the sum of the block's values. All `threads` threads of the block must call this.
template <unsigned threads>
__device__ float block_sum(float value) {
  __shared__ float warp_sums[threads / 32];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp < threads / 32; ++warp) value += warp_sums[warp];
  }
  return value;
}

__global__ void sum_shuffles(const float* in, std::size_t n, float* sum) {
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  const float of_block = block_sum<block_threads>(i < n ? in[i] : 0);
  if (threadIdx.x == 0) atomicAdd(sum, of_block);
}

inline void launch_shuffles(const float* in, std::size_t n, float* sum) {
  CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
  sum_shuffles<<<blocks_for_sum(n), block_threads>>>(in, n, sum);
}
// ---- end of kernels/3_shuffles.cuh ----

constexpr unsigned loop_threads = 256;  // The block size of steps 4 and 5.
constexpr unsigned loads = 8;           // The float4 loads that each thread has in flight.
constexpr std::size_t per_block = std::size_t{loads} * loop_threads;  // In one pass of the loop.

// The sum of this thread's elements. `in` needs only the alignment of a float.
__device__ inline float thread_sum(const float* __restrict__ in, std::size_t n) {
  const std::size_t thread = std::size_t{blockIdx.x} * loop_threads + threadIdx.x;
  // The elements before a 128-byte boundary, and the last 0 to 3, are loaded one at a time.
  const std::size_t head = min(n, (128 - reinterpret_cast<std::uintptr_t>(in) % 128) % 128 / 4);
  const std::size_t count = (n - head) / 4, tail = head + 4 * count;
  const float from_head = thread < head ? in[thread] : 0;
  const float from_tail = tail + thread < n ? in[tail + thread] : 0;

  const auto* vectors = reinterpret_cast<const float4*>(in + head);
  float sum = 0;
  for (std::size_t i = blockIdx.x * per_block + threadIdx.x; i < count;
       i += gridDim.x * per_block) {
    float4 loaded[loads];
    for (std::size_t k = 0; k < loads; ++k) {
      loaded[k] = i + k * loop_threads < count ? __ldcs(vectors + i + k * loop_threads) : float4{};
    }
    for (const float4& four : loaded) sum += (four.x + four.y) + (four.z + four.w);
  }
  return sum + from_head + from_tail;
}

// __launch_bounds__ allows the compiler enough registers to keep all eight loads in flight.
__global__ void __launch_bounds__(loop_threads, 4)
    sum_vectorized(const float* __restrict__ in, std::size_t n, float* sum) {
  const float of_block = block_sum<loop_threads>(thread_sum(in, n));
  if (threadIdx.x == 0) atomicAdd(sum, of_block);
}

// The blocks of this kernel that the GPU can run at the same time (lesson 15).
template <class Kernel>
unsigned wave_of(Kernel kernel) {
  int device = 0, sms = 0, per_sm = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, loop_threads, 0));
  return sms * per_sm;
}

// One wave, or fewer blocks if each thread then needs only one pass of the loop.
inline unsigned blocks_for_loop(std::size_t n, unsigned wave) {
  return std::min(wave, blocks_for_sum(n, 4 * per_block));
}

inline void launch_vectorized(const float* in, std::size_t n, float* sum) {
  CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
  sum_vectorized<<<blocks_for_loop(n, wave_of(sum_vectorized)), loop_threads>>>(in, n, sum);
}
// ---- end of kernels/4_vectorized.cuh ----

// Each block stores its sum. The block that finishes last adds those sums, in a fixed order.
// `finished` must be zero before the launch, and it is zero again after it.
__global__ void __launch_bounds__(loop_threads, 4)
    sum_tuned(const float* __restrict__ in, std::size_t n, float* sum, float* block_sums,
              unsigned* finished) {
  float value = block_sum<loop_threads>(thread_sum(in, n));
  if (gridDim.x > 1) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
      block_sums[blockIdx.x] = value;
      __threadfence();  // A block that sees the new count must also see this sum.
      is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;  // It wraps to zero.
    }
    __syncthreads();
    if (!is_last) return;
    __threadfence();  // The sums must be read after the count.
    value = 0;
    for (unsigned k = threadIdx.x; k < gridDim.x; k += loop_threads) {
      value += __ldcg(block_sums + k);  // Reads from the L2 cache, which all SMs share.
    }
    value = block_sum<loop_threads>(value);
  }
  if (threadIdx.x == 0) *sum = value;
}

// Owns the kernel's temporary memory. Sums that run at the same time need one object each.
class TunedSum {
 public:
  void operator()(const float* in, std::size_t n, float* sum, cudaStream_t stream = nullptr) const {
    // For a long array, two waves are faster, because an SM that finishes early gets more blocks.
    const unsigned most_blocks = n < 1 << 27 ? wave_ : 2 * wave_;
    sum_tuned<<<blocks_for_loop(n, most_blocks), loop_threads, 0, stream>>>(
        in, n, sum, block_sums_.data(), finished_.data());
  }

 private:
  unsigned wave_ = wave_of(sum_tuned);
  stopwatch::DeviceBuffer<float> block_sums_{std::size_t{2} * wave_};
  stopwatch::DeviceBuffer<unsigned> finished_{std::vector{0U}};
};
// ---- end of kernels/5_tuned.cuh ----

using namespace stopwatch;

constexpr std::size_t n = 1 << 24;

int main() try {
  if (!find_gpu("lessons/16-reduction/README.md")) return 0;
  // A float holds every integer up to 2^24, so these values have the same sum in any order.
  std::vector<float> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = static_cast<float>(i % 3);
  double expected = 0;
  for (const float value : values) expected += value;
  const DeviceBuffer<float> in(values), sum(1);

  const auto report = [&](const char* name, const auto& launch) {
    sum.poison();
    const Timing time = time_kernel([&] { launch(in.data(), n, sum.data()); });
    check_result(name, sum.to_host(), {static_cast<float>(expected)});
    print_bandwidth(name, in.bytes(), time);  // A sum reads the array, and writes almost nothing.
  };
  report("atomic", launch_atomic);
  report("tree", launch_tree);
  report("shuffles", launch_shuffles);
  report("vectorized", launch_vectorized);
  report("tuned", TunedSum());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
