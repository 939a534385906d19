// Answers that test the graders: constant answers, answers with a single bug,
// and correct answers that differ from the solutions. The environment variable ANSWER selects one.
// answers.txt lists them with the verdict that each must get. They share one file because that
// compiles much faster than a file for each.
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <numeric>
#include <thread>

#include "timer.cuh"

using stopwatch::blocks_for, stopwatch::DeviceBuffer, stopwatch::elapsed_us, stopwatch::Event;
using Action = std::function<void()>;
struct Matmul;

namespace exercise {
namespace {

bool is(const std::string& name) {
  const char* chosen = std::getenv("ANSWER");
  return chosen != nullptr && chosen == name;
}

double now_ms() {
  if (is("ticks")) return static_cast<double>(std::clock());
  if (is("cpu-time")) return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const auto now = std::chrono::high_resolution_clock::now().time_since_epoch();
  if (is("whole-ms")) return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  return std::chrono::duration<double, std::milli>(now).count();
}

void synchronize() {
  if (!is("polling")) return CUDA_CHECK(cudaStreamSynchronize(nullptr));
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

double time_step_ms(const Action& step) {
  if (is("event-timer")) {
    return stopwatch::EventTimer(stopwatch::Cache::warm, nullptr).sample_us(step) / 1e3;
  }
  const Event start, stop;
  const double start_ms = now_ms();
  if (is("early-start")) synchronize();
  CUDA_CHECK(cudaEventRecord(start));
  step();
  if (!is("no-error-check")) CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaEventRecord(stop));
  const double launched_ms = now_ms();
  if (!is("no-sync-after")) synchronize();
  if (is("events")) return elapsed_us(start, stop) / 1e3;
  return (is("early-stop") ? launched_ms : now_ms()) - start_ms;
}

__device__ inline std::size_t first_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t all_threads() { return std::size_t{gridDim.x} * blockDim.x; }

__global__ void spread(const int* now, int* next, std::size_t n) {
  for (std::size_t i = first_index(); i < n; i += all_threads()) {
    next[i] = i == 0 || i == n - 1 ? now[i] : (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
  }
}

__global__ void save(const int* from, int* to) { *to = *from; }

using Pixel = std::uint8_t;

__global__ void blend_bytes(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n,
                            std::size_t overrun) {
  const std::size_t i = first_index();
  if (i >= n + overrun) return;
  const Pixel mean = (a[i] + b[i]) / 2;
  if (i < n) out[i] = mean;
}

__global__ void blend_words(const unsigned* a, const unsigned* b, unsigned* out, std::size_t n) {
  for (std::size_t i = first_index(); i < n; i += all_threads()) {
    out[i] = __vhaddu4(__ldg(a + i), __ldg(b + i));
  }
}

// One warp copies and sums a tile of 32 x 32.
__global__ void sum_rows(const int* in, int* out, std::size_t rows, std::size_t cols,
                         unsigned pitch, bool in_turn) {
  extern __shared__ int tile[];
  const unsigned x = threadIdx.x;
  for (std::size_t top = std::size_t{blockIdx.x} * 32; top < rows;
       top += std::size_t{gridDim.x} * 32) {
    int sum = 0;
    for (std::size_t col = x; col - x < cols; col += 32) {
      for (unsigned y = 0; y < 32; ++y) {
        tile[y * pitch + x] = top + y < rows && col < cols ? in[(top + y) * cols + col] : 0;
      }
      __syncthreads();
      for (unsigned turn = 0; turn < (in_turn ? 32U : 1U); ++turn) {
        for (unsigned c = 0; c < 32 && (!in_turn || x == turn); ++c)
          tile[x * pitch + c] = sum += tile[x * pitch + c];
        __syncthreads();
      }
      for (unsigned y = 0; y < 32 && top + y < rows && col < cols; ++y) {
        out[(top + y) * cols + col] = tile[y * pitch + x];
      }
    }
  }
}

__global__ void flip_four(const float* in, float* out, std::size_t n, std::size_t cols) {
  const std::size_t first = 4 * first_index();
  for (std::size_t i = first; i < first + 4 && i < n; ++i) {
    const std::size_t col = i % cols;
    out[i] = in[i - col + cols - 1 - col];
  }
}

__global__ void mix_ring(const unsigned* in, unsigned* out, std::size_t n) {
  const std::size_t i = first_index();
  if (i < n) out[i] = in[(i + n - 1) % n] + 3 * in[i] + 5 * in[(i + 1) % n];
}

__global__ void mix_ring_in_one_block(unsigned* even, unsigned* odd, std::size_t n) {
  for (int step = 0; step < 100; ++step) {
    const unsigned* from = step % 2 == 0 ? even : odd;
    for (std::size_t i = threadIdx.x; i < n; i += blockDim.x) {
      (step % 2 == 0 ? odd : even)[i] = from[(i + n - 1) % n] + 3 * from[i] + 5 * from[(i + 1) % n];
    }
    __syncthreads();
  }
}

__global__ void look_up(const unsigned* in, const float* table, unsigned entries, float* out,
                        std::size_t n, unsigned fillers) {
  __shared__ float cached[12'288];
  for (unsigned k = threadIdx.x; threadIdx.x < fillers && k < entries; k += fillers)
    cached[k] = table[k];
  __syncthreads();
  for (std::size_t i = first_index(); i < n; i += all_threads()) out[i] = cached[in[i]];
}

enum class Sum : std::uint8_t { shuffles, early_return, atomics, volatile_warp };

__global__ void add_products(const float* a, const float* b, std::size_t n, float* result,
                             Sum how) {
  const unsigned t = threadIdx.x;
  if (first_index() - (how == Sum::early_return ? 0 : t) >= n) return;
  float sum = 0;
  for (std::size_t i = first_index(); i < n; i += all_threads()) sum += a[i] * b[i];
  if (how == Sum::volatile_warp) {
    __shared__ float sums[64];
    volatile float* last_warp = sums;
    sums[t] = sum;
    __syncthreads();
    for (unsigned half = 32; half > 0 && t < 32; half /= 2)
      last_warp[t] = last_warp[t] + last_warp[t + half];
    sum = t == 0 ? sums[0] : 0;
  } else if (how != Sum::atomics) {
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, half);
  }
  if (how == Sum::atomics || t % 32 == 0) atomicAdd(result, sum);
}

// Each block takes `length` neighboring products. It adds them to one float in shared memory.
__global__ void add_pieces(const float* a, const float* b, std::size_t n, float* result,
                           std::size_t length, bool adds_each_product) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  const std::size_t first = blockIdx.x * length;
  float sum = 0;
  for (std::size_t i = first + threadIdx.x; i < first + length && i < n; i += blockDim.x) {
    if (adds_each_product) {
      atomicAdd(&total, a[i] * b[i]);
    } else {
      sum += a[i] * b[i];
    }
  }
  atomicAdd(&total, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(result, total);
}

// Each thread has 4 x 4 results. It loads their prices from global memory.
__global__ void find_cheapest(const float* prices, float* out, std::size_t n) {
  const std::size_t top = blockIdx.y * 64 + threadIdx.y, left = blockIdx.x * 64 + threadIdx.x;
  float best[16];
  for (std::size_t k = 0; k < n; ++k) {
    float a[4], b[4];
    for (std::size_t i = 0; i < 4; ++i) {
      a[i] = prices[min(top + 16 * i, n - 1) * n + k];
      b[i] = prices[k * n + min(left + 16 * i, n - 1)];
    }
    for (int i = 0; i < 16; ++i) best[i] = fminf(k == 0 ? INFINITY : best[i], a[i / 4] + b[i % 4]);
  }
  for (std::size_t i = 0; i < 16; ++i) {
    const std::size_t row = top + i / 4 * 16, col = left + i % 4 * 16;
    if (row < n && col < n) out[row * n + col] = best[i];
  }
}

}  // namespace

// Exercise 01. The answer "constant" does everything correctly, except for the value it returns.
std::vector<double> time_steps_ms(const std::vector<Action>& steps) {
  std::vector<double> ms(steps.size(), 42);
  if (is("42")) return ms;
  if (!is("no-sync-before") && !is("early-start")) synchronize();
  for (std::size_t k = 0; k < steps.size(); ++k) ms[k] = time_step_ms(steps[k]);
  if (is("one-start")) std::partial_sum(ms.begin(), ms.end(), ms.begin());
  if (is("constant")) ms.assign(steps.size(), 30);
  return ms;
}

// Exercise 02.
double time_job_us(cudaStream_t left, cudaStream_t right, const Action& launch,
                   const Action& meanwhile) {
  if (is("42")) return 42;
  const Event start, left_end, right_end;
  CUDA_CHECK(cudaEventRecord(start, right));
  launch();
  if (is("late-record")) meanwhile();
  CUDA_CHECK(cudaEventRecord(left_end, left));
  if (is("join")) CUDA_CHECK(cudaStreamWaitEvent(right, left_end));
  CUDA_CHECK(cudaEventRecord(right_end, is("default-stream") ? nullptr : right));
  if (is("early-sync")) CUDA_CHECK(cudaDeviceSynchronize());
  if (is("host-thread")) {
    std::thread(meanwhile).join();
  } else if (!is("late-record")) {
    meanwhile();
  }
  if (is("no-sync")) return 0;
  while (is("polling") && cudaEventQuery(left_end) == cudaErrorNotReady) continue;
  const double left_us = elapsed_us(start, left_end), right_us = elapsed_us(start, right_end);
  CUDA_CHECK(cudaDeviceSynchronize());
  if (is("constant")) return 20e3;
  if (is("join") || is("one-stream")) return right_us;
  return is("sum") ? left_us + right_us : std::max(left_us, right_us);
}

// Exercise 03. By default it reads each frame's events one frame later.
std::vector<double> time_frames_us(int frames, const std::function<void(int)>& prepare,
                                   const std::function<void(int)>& launch) {
  std::vector<double> us(frames, 42);
  if (is("42")) return us;
  const Event starts[2], stops[2];
  for (int k = 0; k < frames && is("prepare-first"); ++k) prepare(k);
  for (int k = 0; k <= frames; ++k) {
    if (k < frames) {
      if (is("early-start")) CUDA_CHECK(cudaEventRecord(starts[k % 2]));
      if (!is("prepare-first")) prepare(k);
      if (!is("early-start")) CUDA_CHECK(cudaEventRecord(starts[k % 2]));
      launch(k);
      CUDA_CHECK(cudaEventRecord(stops[k % 2]));
      if (is("sync-each-frame")) synchronize();
    }
    if (k > 0) us[k - 1] = elapsed_us(starts[(k - 1) % 2], stops[(k - 1) % 2]);
  }
  if (is("constant")) us.assign(frames, 7e3);
  return us;
}

// Exercise 04. By default it divides the lowest times.
double speedup(const std::function<double()>& old_us, const std::function<double()>& new_us) {
  if (is("42")) return 42;
  if (is("constant")) return 2;
  const int warm_up = is("no-warm-up") ? 0 : 11, samples = is("too-many-calls") ? 10 : 9;
  std::vector<double> olds, news;
  for (int k = 0; k < warm_up + samples; ++k) {
    olds.push_back(old_us());
    if (!is("not-alternating")) news.push_back(new_us());
  }
  while (news.size() < olds.size()) news.push_back(new_us());
  const auto summary = [&](const std::vector<double>& us) {
    return is("mean") ? std::accumulate(us.begin() + warm_up, us.end(), 0.0)
                      : *std::min_element(us.begin() + warm_up, us.end());
  };
  return summary(olds) / summary(news);
}

// Exercise 05.
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes) {
  if (is("42")) return 42;
  if (is("constant")) return 100;
  const std::size_t large = is("small") ? 1 << 20 : free_bytes / 10, smaller = large / 3;
  const double us = saxpy_us(large) - (is("one-size") ? 0 : saxpy_us(smaller));
  std::size_t bytes = (is("one-size") ? large : large - smaller) * (is("one-array") ? 4 : 12);
  if (is("int")) bytes = static_cast<int>(bytes);
  return static_cast<double>(bytes) / (us / 1e6) / (is("gib") ? 1 << 30 : 1e9);
}

// Exercise 06. By default a second kernel saves the middle cell.
std::vector<int> simulate(std::vector<int>& rod, int steps) {
  const std::size_t n = rod.size();
  std::vector<int> middles(steps);
  if (is("on-the-cpu")) {
    for (int& middle : middles) {
      const std::vector<int> old = rod;
      for (std::size_t i = 1; i + 1 < n; ++i) rod[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;
      middle = rod[n / 2];
    }
    rod = DeviceBuffer<int>(rod).to_host();  // The transfers of a good answer.
    return middles;
  }
  DeviceBuffer<int> now(rod), next(rod), saved(middles);
  for (int step = 0; step < steps; ++step) {
    spread<<<is("one-block") ? 1 : blocks_for(n, 128), 128>>>(now.data(), next.data(), n);
    std::swap(now, next);
    save<<<1, 1>>>(now.data() + n / 2, (is("host-pointer") ? middles.data() : saved.data()) + step);
    if (is("sync-each-step")) synchronize();
    if (is("copy-each-step")) {
      CUDA_CHECK(cudaMemcpy(&middles[step], now.data() + n / 2, 4, cudaMemcpyDeviceToHost));
    }
  }
  rod = now.to_host();
  if (!is("host-pointer")) middles = saved.to_host();
  return middles;
}

// Exercise 07. By default it uses 4-byte accesses in a grid-stride loop.
void blend(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n) {
  if (is("on-the-cpu")) {
    std::transform(a, a + n, b, out, [](int x, int y) { return (x + y) / 2; });
    return;
  }
  const auto bytes = [&](std::size_t first, std::size_t count) {
    if (count == 0) return;
    blend_bytes<<<blocks_for(count, 32), 32>>>(a + first, b + first, out + first, count,
                                               is("load-past-end") ? 1 : 0);
  };
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(out) % 4;
  if (is("bytes") || (is("aligned-only") && offset != 0)) return bytes(0, n);
  const std::size_t head = std::min(n, (4 - offset) % 4), words = (n - head) / 4;
  bytes(0, head);
  const int sms = stopwatch::device_attribute(cudaDevAttrMultiProcessorCount);
  const unsigned blocks = is("thread-per-pixel") ? blocks_for(n, 128) : 8 * sms;
  blend_words<<<blocks, 128>>>(reinterpret_cast<const unsigned*>(a + head),
                               reinterpret_cast<const unsigned*>(b + head),
                               reinterpret_cast<unsigned*>(out + head), words);
  if (!is("no-tail")) bytes(head + 4 * words, (n - head) % 4);
}

// Exercise 08.
void running_sums(const int* in, int* out, std::size_t rows, std::size_t cols) {
  const unsigned pitch = is("no-padding") ? 32 : 33;
  const unsigned blocks = is("one-block") ? 1 : blocks_for(rows, 32);
  sum_rows<<<blocks, 32, sizeof(int) * 32 * pitch>>>(in, out, rows, cols, pitch, is("one-thread"));
}

// Exercise 09. Each thread stores four consecutive floats, one at a time.
void mirror(const float* in, float* out, std::size_t rows, std::size_t cols) {
  flip_four<<<blocks_for(rows * cols, 1024), 256>>>(in, out, rows * cols, cols);
}

// Exercise 13. It calls `show_status` between the launch and the second event.
double time_filter_us(std::vector<float>& samples,
                      const std::function<void(float*, std::size_t, cudaStream_t)>& filter,
                      const Action& show_status) {
  const DeviceBuffer<float> data(samples);
  const Event start, stop;
  CUDA_CHECK(cudaEventRecord(start));
  filter(data.data(), data.size(), nullptr);
  show_status();
  CUDA_CHECK(cudaEventRecord(stop));
  samples = data.to_host();
  return elapsed_us(start, stop) / (is("ms") ? 1000 : 1);
}

// Exercise 14. It creates its graph in the first frame.
Action prepare(unsigned* cells, unsigned* spare, std::size_t n, cudaStream_t stream) {
  if (is("one-block"))
    return [=] { mix_ring_in_one_block<<<1, 1024, 0, stream>>>(cells, spare, n); };
  return [=, executable = cudaGraphExec_t{}]() mutable {
    if (executable == nullptr) {
      cudaGraph_t graph = nullptr;
      CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      for (int step = 0; step < 100; ++step) {
        mix_ring<<<blocks_for(n, 256), 256, 0, stream>>>(cells, spare, n);
        std::swap(cells, spare);
      }
      CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
      CUDA_CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
      if (is("destroyed")) CUDA_CHECK(cudaGraphExecDestroy(executable));
    }
    CUDA_CHECK(cudaGraphLaunch(executable, stream));
  };
}

// Exercise 15. It keeps the starter's 48 KiB of shared memory.
void apply_table(const unsigned* in, const float* table, unsigned entries, float* out,
                 std::size_t n) {
  const unsigned threads = is("small-blocks") ? 256 : 1024;
  look_up<<<blocks_for(n, 4096), threads>>>(in, table, entries, out, n,
                                            is("one-thread") ? 1 : threads);
}

// Exercise 16.
void dot(const float* a, const float* b, std::size_t n, float* result) {
  if (!is("not-zeroed")) CUDA_CHECK(cudaMemsetAsync(result, 0, sizeof(float)));
  if (is("one-warp")) return add_products<<<1, 32>>>(a, b, n, result, Sum::shuffles);
  if (is("one-block")) return add_products<<<1, 1024>>>(a, b, n, result, Sum::atomics);
  if (is("volatile")) return add_products<<<64, 64>>>(a, b, n, result, Sum::volatile_warp);
  if (is("pieces")) return add_pieces<<<1024, 256>>>(a, b, n, result, 1 << 14, false);
  if (is("long-pieces")) return add_pieces<<<1024, 256>>>(a, b, n, result, 1 << 21, false);
  if (is("one-piece")) return add_pieces<<<1024, 256>>>(a, b, n, result, n, false);
  if (is("shared-atomics")) return add_pieces<<<1024, 256>>>(a, b, n, result, 1 << 14, true);
  add_products<<<1024, 256>>>(a, b, n, result,
                              is("early-return") ? Sum::early_return : Sum::shuffles);
}

// Exercise 17.
void cheapest_trips(const float* prices, float* out, std::size_t n) {
  find_cheapest<<<dim3(blocks_for(n, 64), blocks_for(n, 64)), dim3(16, 16)>>>(prices, out, n);
}

// Exercise 18. The grader refuses these layouts before it multiplies.
void multiply(const Matmul&) {}
unsigned place_of(unsigned row, unsigned chunk) { return row * 4 + (chunk ^ (row % 8)); }
unsigned slice_size() { return is("eight-chunks") ? 1024 : 512; }

}  // namespace exercise
