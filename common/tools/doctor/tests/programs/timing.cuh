// What the small programs share. Their kernels wait for a known time, so the true answer is known.
#pragma once

#include <functional>
#include <map>
#include <thread>

#include "timer.cuh"

using stopwatch::DeviceBuffer, stopwatch::Event, stopwatch::finish_launches;

// A name starts with the finding that the doctor must report first, or with "correct". Each program
// prints what its first timer read. The line that starts a mistimed timer has the word "start".
using Programs = std::map<std::string, std::function<void()>>;

// If this is true, a mistimed program follows the doctor's advice.
inline bool fixed = false;

__global__ void work(double us) { stopwatch::spin_for(us); }
__global__ void other_work(double us) { stopwatch::spin_for(us); }
__global__ void store_one(int* out) { *out = 1; }

__global__ void arithmetic(float* values) {
  float value = values[threadIdx.x];
  for (int i = 0; i < 200'000; ++i) value = 0.5F * value + 1;
  values[threadIdx.x] = value;
}

inline void launch(double us, cudaStream_t stream = nullptr) { work<<<1, 1, 0, stream>>>(us); }

inline void warm_up(cudaStream_t stream = nullptr) {
  launch(1, stream);
  finish_launches();
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

// Makes `waiting` wait for the work that is in `stream` now.
inline void wait_for(cudaStream_t stream, cudaStream_t waiting) {
  const Event done(cudaEventDisableTiming);
  CUDA_CHECK(cudaEventRecord(done, stream));
  CUDA_CHECK(cudaStreamWaitEvent(waiting, done));
}

inline void host_work(int us) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(us);
  while (std::chrono::steady_clock::now() < end) continue;
}

inline void print(double us) { std::printf("%.2f us\n", us); }

inline double now_us() {
  const auto now = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::micro>(now.time_since_epoch()).count();
}

struct Events {
  void start(cudaStream_t stream = nullptr) const { cudaEventRecord(first, stream); }
  void stop(cudaStream_t stream = nullptr) const {
    cudaEventRecord(last, stream);
    print(stopwatch::elapsed_us(first, last));
  }
  Event first, last;
};

// Host memory and device memory of the same size.
struct Buffers {
  void copy_in() const {
    CUDA_CHECK(cudaMemcpy(device.data(), host.data(), bytes, cudaMemcpyDefault));
  }
  void copy_out(void* to) const {
    CUDA_CHECK(cudaMemcpy(to, device.data(), bytes, cudaMemcpyDefault));
  }

  static constexpr std::size_t bytes = 64 << 20;
  std::vector<char> host = std::vector<char>(bytes, 1);
  DeviceBuffer<char> device{host};
};

// Ends the capture of a CUDA graph, and runs the graph once.
inline cudaGraphExec_t run_captured_work(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t ready = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&ready, graph));
  CUDA_CHECK(cudaGraphLaunch(ready, stream));
  finish_launches();
  return ready;
}

// A CUDA graph with two branches, each of which takes `us` microseconds.
inline cudaGraphExec_t two_branches(double us) {
  cudaStream_t first = new_stream(), second = new_stream();
  CUDA_CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  wait_for(first, second);
  launch(us, first);
  launch(us, second);
  wait_for(second, first);
  return run_captured_work(first);  // This is also the warm-up.
}
