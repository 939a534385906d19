// Small programs that use the driver API or cuBLAS, or that do not end normally.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "timing.cuh"

// The driver is opened at run time, so that the program also starts on a machine without one.
#define DRIVER(name, ...)                                                            \
  if (reinterpret_cast<decltype(&(name))>(dlsym(driver, #name))(__VA_ARGS__) != 0) { \
    throw std::runtime_error(#name " failed");                                       \
  }

// Times a kernel that takes about 300 us, without the runtime API.
inline void time_with_driver() {
  const char* ptx = R"(.version 7.0 .target sm_75 .address_size 64
    .entry sleep_300_us() { .reg .u64 now, end; .reg .pred early;
      mov.u64 end, %globaltimer; add.u64 end, end, 300000;
      again: mov.u64 now, %globaltimer; setp.lt.u64 early, now, end; @early bra again; })";
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUstream stream = nullptr;
  CUevent start = nullptr, stop = nullptr;
  DRIVER(cuInit, 0)
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0)
  DRIVER(cuCtxSetCurrent, context)
  DRIVER(cuModuleLoadData, &module, ptx)
  DRIVER(cuModuleGetFunction, &kernel, module, "sleep_300_us")
  DRIVER(cuEventCreate, &start, 0)
  DRIVER(cuEventCreate, &stop, 0)
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING)
  DRIVER(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr)
  DRIVER(cuStreamSynchronize, stream)
  DRIVER(cuEventRecordWithFlags, start, fixed ? stream : nullptr, 0)
  DRIVER(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr)
  DRIVER(cuEventRecord, stop, fixed ? stream : nullptr)
  DRIVER(cuEventSynchronize, stop)
  float ms = 0;
  DRIVER(cuEventElapsedTime, &ms, start, stop)
  print(1e3 * ms);
}

inline void time_without_waiting() {
  warm_up();
  const double start = now_us();
  launch(2000);
  if (fixed) finish_launches();
  print(now_us() - start);
  finish_launches();
  std::fflush(stdout);
}

inline const Programs other_apis = {{"other-stream.driver-api", time_with_driver},
                                    {"no-sync.in-a-child-process",
                                     [] {
                                       if (fork() == 0) {
                                         time_without_waiting();
                                         _exit(0);
                                       }
                                       wait(nullptr);
                                     }},
                                    {"no-sync.then-a-device-reset",
                                     [] {
                                       time_without_waiting();
                                       CUDA_CHECK(cudaDeviceReset());
                                     }},
                                    {"no-sync.then-a-crash", [] {
                                       time_without_waiting();
                                       if (!fixed) std::raise(SIGSEGV);
                                     }}};

class Multiplication {
 public:
  explicit Multiplication(int side) : n_(side) {}

  void run(cublasHandle_t handle) const {
    const float one = 1, zero = 0;
    if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a_.data(), n_, a_.data(),
                    n_, &zero, c_.data(), n_) != 0) {
      throw std::runtime_error("cublasSgemm failed");
    }
    finish_launches();
  }

 private:
  int n_;
  DeviceBuffer<float> a_{std::vector<float>(static_cast<std::size_t>(n_) * n_, 1)}, c_{a_.size()};
};

inline cublasHandle_t new_handle() {
  cublasHandle_t handle = nullptr;
  if (cublasCreate(&handle) != 0) throw std::runtime_error("cuBLAS cannot start");
  return handle;
}

inline const Programs cublas_calls = {{"first-launch.cublas",
                                       [] {
                                         const Multiplication multiplication(4096);
                                         cublasHandle_t handle = new_handle();
                                         if (fixed) multiplication.run(handle);
                                         const double start = now_us();
                                         multiplication.run(handle);
                                         print(now_us() - start);
                                       }},
                                      {"repeated-setup.cublas-handle", [] {
                                         const Multiplication multiplication(2048);
                                         cublasHandle_t kept = new_handle();
                                         multiplication.run(kept);
                                         for (int i = 0; i < 9; ++i) {
                                           const double start = now_us();
                                           cublasHandle_t handle = fixed ? kept : new_handle();
                                           multiplication.run(handle);
                                           if (!fixed) cublasDestroy(handle);
                                           print(now_us() - start);
                                         }
                                       }}};
