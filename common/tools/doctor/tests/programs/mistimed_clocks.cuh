// Small programs that time with a host clock, and make one mistake each.
#pragma once

#include <sys/mman.h>
#include <sys/time.h>

#include <cstring>
#include <ctime>

#include "timing.cuh"

extern "C" double omp_get_wtime();

class Stopwatch {
 public:
  void start() { clock_gettime(CLOCK_MONOTONIC, &begin_); }
  [[nodiscard]] double us() const {
    timespec end{};
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e6 * (end.tv_sec - begin_.tv_sec) + 1e-3 * (end.tv_nsec - begin_.tv_nsec);
  }

 private:
  timespec begin_{};
};

inline const Programs missing_waits = {
    {"no-sync.chrono",
     [] {
       warm_up();
       const auto start = std::chrono::high_resolution_clock::now();
       launch(2000);
       if (fixed) finish_launches();
       const auto stop = std::chrono::high_resolution_clock::now();
       print(std::chrono::duration<double, std::micro>(stop - start).count());
     }},
    {"no-sync.gettimeofday",
     [] {
       warm_up();
       timeval start{}, stop{};
       gettimeofday(&start, nullptr);
       for (int i = 0; i < 10; ++i) launch(200);
       if (fixed) finish_launches();
       gettimeofday(&stop, nullptr);
       print(1e6 * (stop.tv_sec - start.tv_sec) + (stop.tv_usec - start.tv_usec));
     }},
    {"no-sync.openmp",
     [] {
       warm_up();
       const double start = omp_get_wtime();
       launch(2000);
       if (fixed) finish_launches();
       print(1e6 * (omp_get_wtime() - start));
     }},
    {"no-sync.waits-for-the-wrong-stream",
     [] {
       cudaStream_t other = new_stream();
       warm_up(other);
       Stopwatch watch;
       watch.start();
       launch(2000, other);
       CUDA_CHECK(cudaStreamSynchronize(fixed ? other : nullptr));
       print(watch.us());
     }},
    {"no-sync.inside-a-correct-total",
     [] {
       const double total_start = now_us();
       warm_up();
       for (int i = 0; i < 9; ++i) {
         const double start = now_us();
         launch(2000);
         if (fixed) finish_launches();
         print(now_us() - start);
         finish_launches();
       }
       std::printf("total: %.0f us\n", now_us() - total_start);
     }},
    {"earlier-work.unfinished-warm-up", [] {
       launch(5000);
       if (fixed) finish_launches();
       const double start = now_us();
       launch(2000);
       finish_launches();
       print(now_us() - start);
     }}};

inline const Programs extra_host_time = {
    {"startup.clock-around-main",
     [] {
       if (fixed) warm_up();
       const double start = now_us();
       launch(2000);
       finish_launches();
       print(now_us() - start);
     }},
    {"first-launch.after-the-context",
     [] {
       CUDA_CHECK(cudaFree(nullptr));
       if (fixed) warm_up();
       const double start = now_us();
       launch(300);
       finish_launches();
       print(now_us() - start);
     }},
    {"allocation.in-every-repeat",
     [] {
       warm_up();
       for (int i = 0; i < 9; ++i) {
         const double start = now_us();
         const DeviceBuffer<char> scratch(fixed ? 0 : 256 << 20);
         launch(300);
         finish_launches();
         print(now_us() - start);
       }
     }},
    {"transfer.as-the-synchronization",
     [] {
       Buffers buffers;
       warm_up();
       const double start = now_us();
       launch(2000);
       fixed ? finish_launches() : buffers.copy_out(buffers.host.data());
       print(now_us() - start);
     }},
    {"host-gap.sleep", [] {
       warm_up();
       const double start = now_us();
       if (!fixed) std::this_thread::sleep_for(std::chrono::milliseconds(3));
       launch(2000);
       finish_launches();
       print(now_us() - start);
     }}};

inline const Programs slowed_down = {
    {"launch-bound.waits-after-each-launch",
     [] {
       warm_up();
       const double start = now_us();
       for (int i = 0; i < 200; ++i) {
         launch(fixed ? 50 : 3);
         if (!fixed) finish_launches();
       }
       finish_launches();
       print(now_us() - start);
     }},
    {"cpu-clock.sleeps-while-it-waits",
     [] {
       CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
       warm_up();
       const auto read_us = [] { return fixed ? now_us() : 1e6 * std::clock() / CLOCKS_PER_SEC; };
       const double start = read_us();
       launch(50'000);
       finish_launches();
       print(read_us() - start);
     }},
    {"page-faults.new-host-memory", [] {
       const Buffers buffers;
       void* host = mmap(nullptr, Buffers::bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
       if (fixed) std::memset(host, 1, Buffers::bytes);
       const double start = now_us();
       buffers.copy_out(host);
       print(now_us() - start);
     }}};

// Only the build with -G and without machine code makes these mistakes. The usual build is the fix.
inline const Programs slow_builds = {{"debug-build.arithmetic",
                                      [] {
                                        const DeviceBuffer<float> values(1);
                                        arithmetic<<<1, 1>>>(values.data());
                                        finish_launches();
                                        const double start = now_us();
                                        arithmetic<<<1, 1>>>(values.data());
                                        finish_launches();
                                        print(now_us() - start);
                                      }},
                                     {"first-launch.jit", [] {
                                        setenv("CUDA_CACHE_DISABLE", "1", 1);
                                        CUDA_CHECK(cudaFree(nullptr));
                                        if (fixed) warm_up();
                                        const double start = now_us();
                                        launch(2000);
                                        finish_launches();
                                        print(now_us() - start);
                                      }}};
