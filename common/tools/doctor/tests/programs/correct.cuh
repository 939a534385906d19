// Small programs that time correctly. Many of them look like one of the mistakes.
#pragma once

#include <ctime>

#include "timing.cuh"

template <class Code>
void time_with_events(const Code& code, cudaStream_t stream = nullptr) {
  const Events timer;
  timer.start(stream);
  code();
  timer.stop(stream);
}

inline const Programs correct_on_one_stream = {
    {"correct.first-repeat-is-the-warm-up",
     [] {
       for (int i = 0; i < 11; ++i) time_with_events([] { launch(100); });
     }},
    {"correct.first-call-is-the-warm-up",
     [] {
       time_with_events([] { launch(100); });
       for (int i = 0; i < 3; ++i) time_with_events([] { launch(100); });
     }},
    {"correct.host-works-meanwhile",
     [] {
       warm_up();
       time_with_events([] {
         launch(5000);
         host_work(2000);
       });
     }},
    {"correct.each-phase-and-the-total",
     [] {
       const Buffers buffers;
       warm_up();
       const Event start, copied, stop;
       CUDA_CHECK(cudaEventRecord(start));
       buffers.copy_in();
       CUDA_CHECK(cudaEventRecord(copied));
       launch(300);
       CUDA_CHECK(cudaEventRecord(stop));
       print(stopwatch::elapsed_us(start, copied));
       print(stopwatch::elapsed_us(copied, stop));
       print(stopwatch::elapsed_us(start, stop));
     }},
    {"correct.time-kernel", [] {
       cudaStream_t other = new_stream();
       stopwatch::time_kernel([&] { launch(300, other); });
     }}};

inline const Programs correct_on_several_streams = {
    {"correct.blocking-stream",
     [] {
       cudaStream_t other = new_stream(cudaStreamDefault);
       warm_up(other);
       launch(1000, other);
       time_with_events([&] { launch(300, other); }, cudaStreamLegacy);
     }},
    {"correct.synchronized-on-the-host",
     [] {
       cudaStream_t other = new_stream();
       warm_up(other);
       time_with_events([&] {
         launch(300, other);
         finish_launches();
       });
     }},
    {"correct.a-pair-for-each-stream",
     [] {
       const cudaStream_t streams[] = {new_stream(), new_stream()};
       const Event starts[2], stops[2];
       warm_up();
       for (const int i : {0, 1}) CUDA_CHECK(cudaEventRecord(starts[i], streams[i]));
       for (const int i : {0, 1}) launch(200 + 600 * i, streams[i]);
       for (const int i : {0, 1}) CUDA_CHECK(cudaEventRecord(stops[i], streams[i]));
       for (const int i : {0, 1}) print(stopwatch::elapsed_us(starts[i], stops[i]));
     }},
    {"correct.a-clock-in-each-thread", [] {
       warm_up();
       const auto time_own_stream = [](int us) {
         for (int i = 0; i < 9; ++i) {
           const double start = now_us();
           launch(us, cudaStreamPerThread);
           CUDA_CHECK(cudaStreamSynchronize(cudaStreamPerThread));
           print(now_us() - start);
         }
       };
       std::vector<std::jthread> threads;
       for (const int us : {400, 800, 1600}) threads.emplace_back(time_own_stream, us);
     }}};

inline const Programs correct_clocks = {
    {"correct.warm-up-between-two-timers",
     [] {
       const double cpu_start = now_us();
       std::this_thread::sleep_for(std::chrono::milliseconds(2));
       const double cpu_us = now_us() - cpu_start;
       warm_up();
       const double start = now_us();
       for (int i = 0; i < 20; ++i) launch(50);
       finish_launches();
       print(now_us() - start);
       print(cpu_us);
     }},
    {"correct.a-clock-for-each-phase",
     [] {
       Buffers buffers;
       warm_up();
       const double start = now_us();
       buffers.copy_in();
       const double copied = now_us();
       launch(2000);
       finish_launches();
       const double computed = now_us();
       buffers.copy_out(buffers.host.data());
       const double stop = now_us();
       for (const double us : {copied - start, computed - copied, stop - computed}) print(us);
     }},
    {"correct.small-copy-as-the-synchronization",
     [] {
       const DeviceBuffer<int> total(1);
       int on_host = 0;
       warm_up();
       CUDA_CHECK(cudaMemcpy(&on_host, total.data(), sizeof(int), cudaMemcpyDefault));
       const double start = now_us();
       launch(200);
       CUDA_CHECK(cudaMemcpy(&on_host, total.data(), sizeof(int), cudaMemcpyDefault));
       print(now_us() - start);
     }},
    {"correct.cpu-time-while-it-spins", [] {
       warm_up();
       const std::clock_t start = std::clock();
       launch(20'000);
       finish_launches();
       print(1e6 * (std::clock() - start) / CLOCKS_PER_SEC);
     }}};

inline const Programs correct_without_waiting = {
    {"correct.the-launch-and-the-total",
     [] {
       warm_up();
       const double start = now_us();
       launch(2000);
       print(now_us() - start);
       finish_launches();
       print(now_us() - start);
     }},
    {"correct.cpu-work-while-the-gpu-works",
     [] {
       warm_up();
       const double start = now_us();
       launch(5000);
       const double cpu_start = now_us();
       host_work(1000);
       const double cpu_us = now_us() - cpu_start;
       finish_launches();
       print(now_us() - start);
       print(cpu_us);
     }},
    {"correct.warms-up-until-a-deadline",
     [] {
       const double begin = now_us();
       while (now_us() - begin < 300'000) launch(5);
       time_with_events([] { launch(2000); });
     }},
    {"correct.polls-the-stream", [] {
       warm_up();
       const double start = now_us();
       launch(2000);
       while (cudaStreamQuery(nullptr) == cudaErrorNotReady && now_us() - start < 1e6) continue;
       print(now_us() - start);
     }}};
