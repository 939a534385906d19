// Small programs that time with events, and make one mistake each.
#pragma once

#include "timing.cuh"

// Each of these has an error in the line with the word "start".
inline const Programs failed_calls = {
    {"failed-call.block-too-large",
     [] {
       warm_up();
       const Events timer;
       timer.start();
       work<<<1, fixed ? 1024 : 2048>>>(2000);  // It does not start.
       timer.stop();
     }},
    {"failed-call.null-pointer",
     [] {
       const DeviceBuffer<int> one(1);
       store_one<<<1, 1>>>(fixed ? one.data() : nullptr);
       CUDA_CHECK(cudaDeviceSynchronize());  // The errors start here.
       warm_up();
       const Events timer;
       timer.start();
       launch(2000);
       timer.stop();
     }},
    {"failed-call.read-too-early",
     [] {
       warm_up();
       const Event start, stop;
       cudaEventRecord(start);
       launch(20'000);
       cudaEventRecord(stop);
       if (fixed) cudaEventSynchronize(stop);
       float ms = 0;
       cudaEventElapsedTime(&ms, start, stop);
       print(1e3 * ms);
     }},
    {"failed-call.swapped-events", [] {
       warm_up();
       const Event start, stop;
       cudaEventRecord(start);
       launch(2000);
       cudaEventRecord(stop);
       finish_launches();
       print(fixed ? stopwatch::elapsed_us(start, stop) : stopwatch::elapsed_us(stop, start));
     }}};

inline const Programs other_streams = {
    {"other-stream.kernel",
     [] {
       cudaStream_t other = new_stream(), timed = fixed ? other : nullptr;
       warm_up(other);
       const Events timer;
       timer.start(timed);
       launch(2000, other);
       timer.stop(timed);
     }},
    {"other-stream.fork-without-join",
     [] {
       cudaStream_t timed = new_stream(), other = new_stream();
       warm_up();
       const Events timer;
       timer.start(timed);
       wait_for(timed, other);
       launch(500, timed);
       launch(2000, other);
       if (fixed) wait_for(other, timed);
       timer.stop(timed);
     }},
    {"other-stream.join-without-fork",
     [] {
       cudaStream_t timed = new_stream(), other = new_stream();
       warm_up();
       launch(1500, timed);  // The first event waits for this kernel, but `other` does not.
       const Events timer;
       timer.start(timed);
       if (fixed) wait_for(timed, other);
       launch(2000, other);
       wait_for(other, timed);
       timer.stop(timed);
     }},
    {"other-stream.graph",
     [] {
       cudaGraphExec_t graph = two_branches(2000);
       cudaStream_t other = new_stream(), timed = fixed ? other : nullptr;
       const Events timer;
       timer.start(timed);
       CUDA_CHECK(cudaGraphLaunch(graph, other));
       timer.stop(timed);
     }},
    {"other-stream.another-thread", [] {
       cudaStream_t other = new_stream(), timed = fixed ? other : new_stream();
       warm_up();
       const Events timer;
       timer.start(timed);
       std::thread([&] { launch(50'000, other); }).join();
       timer.stop(timed);
     }}};

inline const Programs extra_work = {{"first-launch.wrong-warm-up",
                                     [] {
                                       warm_up();
                                       if (fixed) other_work<<<1, 1>>>(500);
                                       const Events timer;
                                       timer.start();
                                       other_work<<<1, 1>>>(40);
                                       timer.stop();
                                     }},
                                    {"allocation.malloc",
                                     [] {
                                       warm_up();
                                       void* memory = nullptr;
                                       if (fixed) CUDA_CHECK(cudaMalloc(&memory, 256 << 20));
                                       const Events timer;
                                       timer.start();
                                       if (!fixed) CUDA_CHECK(cudaMalloc(&memory, 256 << 20));
                                       launch(300);
                                       timer.stop();
                                     }},
                                    {"transfer.pageable-input",
                                     [] {
                                       const Buffers buffers;
                                       warm_up();
                                       if (fixed) buffers.copy_in();
                                       const Events timer;
                                       timer.start();
                                       if (!fixed) buffers.copy_in();
                                       launch(2000);
                                       timer.stop();
                                     }},
                                    {"host-gap.between-launches",
                                     [] {
                                       warm_up();
                                       const Events timer;
                                       timer.start();
                                       for (int i = 0; i < 20; ++i) {
                                         launch(100);
                                         if (!fixed) host_work(400);
                                       }
                                       timer.stop();
                                     }},
                                    {"host-gap.in-three-of-four-repeats",
                                     [] {
                                       warm_up();
                                       const Events timer;
                                       for (int i = 1; i <= 1000; ++i) {
                                         timer.start();
                                         if (!fixed && i % 4 != 1) host_work(500);
                                         launch(200);
                                         timer.stop();
                                       }
                                     }},
                                    {"host-gap.host-function", [] {
                                       const cudaHostFn_t function = [](void*) { host_work(2000); };
                                       warm_up();
                                       const Events timer;
                                       timer.start();
                                       if (!fixed)
                                         CUDA_CHECK(cudaLaunchHostFunc(nullptr, function, nullptr));
                                       launch(2000);
                                       timer.stop();
                                     }}};

inline const Programs little_work = {{"too-short.launch-after-the-stop",
                                      [] {
                                        warm_up();
                                        const Events timer;
                                        timer.start();
                                        if (fixed) launch(2000);
                                        timer.stop();
                                        if (!fixed) launch(2000);
                                      }},
                                     {"too-short.one-launch",
                                      [] {
                                        warm_up();
                                        const Events timer;
                                        timer.start();
                                        launch(fixed ? 2000 : 1);
                                        timer.stop();
                                      }},
                                     {"launch-bound.many-short-kernels",
                                      [] {
                                        warm_up();
                                        const Events timer;
                                        timer.start();
                                        for (int i = 0; i < 200; ++i) launch(fixed ? 50 : 0);
                                        timer.stop();
                                      }},
                                     {"launch-blocking.left-from-debugging", [] {
                                        if (!fixed) setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
                                        warm_up();
                                        const Events timer;
                                        timer.start();
                                        for (int i = 0; i < 200; ++i) launch(25);
                                        timer.stop();
                                      }}};
