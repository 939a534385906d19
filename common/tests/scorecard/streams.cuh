// Cases with work on more than one stream.
#pragma once

#include "cases.cuh"

inline void make_wait(cudaStream_t waiting, cudaStream_t first) {
  const Event done(cudaEventDisableTiming);
  CUDA_CHECK(cudaEventRecord(done, first));
  CUDA_CHECK(cudaStreamWaitEvent(waiting, done));
}

using TwoStreams = std::function<void(cudaStream_t timed, cudaStream_t other)>;

inline Measurement measure_on_two(const TwoStreams& launch) {
  const Stream timed(cudaStreamNonBlocking), other(cudaStreamNonBlocking);
  return measure([&] { launch(timed, other); }, {}, {.stream = timed});
}

inline Score corrected_to(double true_us, const Measurement& result) {
  return caught(warns(result, warning::other_streams) && result.time.median_us > 0.95 * true_us,
                "corrected", concat(time_of(result), "; true: ", time_text(true_us)));
}

// `launch` queues `true_us` of work, but not all of it is between the events.
inline Case missed_work(const std::string& name, double true_us, const TwoStreams& launch) {
  return {name, [=] { return corrected_to(true_us, measure_on_two(launch)); }};
}

// `launch` puts all of its work on the given stream. The events are on the default stream.
inline Score on_wrong_stream(const std::function<void(cudaStream_t)>& launch) {
  const Stream other(cudaStreamNonBlocking);
  const Launch on_other = [&] { launch(other); };
  return corrected_to(measure(on_other, {}, {.stream = other}).time.median_us,
                      measure(on_other, {}));
}

inline std::shared_ptr<CUgraphExec_st> graph_with_two_branches() {
  const Stream first(cudaStreamNonBlocking), second(cudaStreamNonBlocking);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  make_wait(second, first);
  spin<<<1, 1, 0, first>>>(20);
  spin<<<1, 1, 0, second>>>(100);
  make_wait(first, second);
  CUDA_CHECK(cudaStreamEndCapture(first, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&ready, graph));
  CUDA_CHECK(cudaGraphDestroy(graph));
  return {ready, cudaGraphExecDestroy};
}

inline Score split_and_never_joined() {
  Doubling job(1 << 24);
  const Stream first(cudaStreamNonBlocking), second(cudaStreamNonBlocking);
  const std::size_t half = job.n / 2;
  const Launch split = [&] {
    launch_doubling(job.in, job.out, half, first);
    launch_doubling(job.in + half, job.out + half, half, second);
  };
  const Table table = job.study.time({job.correct("one stream"), {"split", split, first}});
  return corrected_to(table.us("one stream"), table["split"]);
}

inline Cases stream_mistakes() {
  return {{"A kernel split over two streams, never joined", split_and_never_joined},
          missed_work("One kernel on the timed stream, six on another", 600,
                      [](cudaStream_t timed, cudaStream_t other) {
                        spin<<<1, 1, 0, timed>>>(100);
                        for (int k = 0; k < 6; ++k) spin<<<1, 1, 0, other>>>(100);
                      }),
          missed_work("A 10 us kernel on another stream", 10,
                      [](cudaStream_t, cudaStream_t other) { spin<<<1, 1, 0, other>>>(10); }),
          missed_work("A fork without a join", 200,
                      [](cudaStream_t timed, cudaStream_t other) {
                        make_wait(other, timed);
                        spin<<<1, 1, 0, other>>>(200);
                      }),
          missed_work("A join without a fork", 200,
                      [](cudaStream_t timed, cudaStream_t other) {
                        spin<<<1, 1, 0, other>>>(200);
                        make_wait(timed, other);
                      }),
          {"A transfer on another stream",
           [] {
             const PinnedArray<char> from(16 << 20);
             const DeviceArray<char> to(from.size());
             return on_wrong_stream([&](cudaStream_t stream) {
               CUDA_CHECK(
                   cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDefault, stream));
             });
           }},
          {"A cuBLAS call on another stream",
           [] {
             const HalfProduct product(2048);
             return on_wrong_stream([&](cudaStream_t stream) {
               check_cublas(cublasSetStream(product.handle, stream));
               product.launch();
             });
           }},
          {"A CUDA graph on another stream", [] {
             const auto graph = graph_with_two_branches();
             return on_wrong_stream(
                 [&](cudaStream_t stream) { CUDA_CHECK(cudaGraphLaunch(graph.get(), stream)); });
           }}};
}

inline Score is_accepted(const Measurement& result) {
  return accepted(!is_accused(result), time_of(result));
}

inline Score fork_and_join(int count, double us) {
  std::vector<Stream> others;
  others.reserve(count);
  for (int k = 0; k < count; ++k) others.emplace_back(cudaStreamNonBlocking);
  const Launch launch = [&] {
    for (const Stream& other : others) make_wait(other, nullptr);
    for (const Stream& other : others) spin<<<1, 1, 0, other>>>(us);
    for (const Stream& other : others) make_wait(nullptr, other);
  };
  return is_accepted(measure(launch, {}));
}

inline Cases correct_streams() {
  return {
      {"A fork and a join of two streams", [] { return fork_and_join(2, 200); }},
      {"A fork and a join of eight 2 us kernels", [] { return fork_and_join(8, 2); }},
      {"A blocking stream, timed on the default stream",
       [] {
         const Stream blocking;
         return is_accepted(measure([&] { spin<<<1, 1, 0, blocking>>>(50); }, {}));
       }},
      {"A CUDA graph with two branches",
       [] {
         const auto graph = graph_with_two_branches();
         return is_accepted(
             measure([&] { CUDA_CHECK(cudaGraphLaunch(graph.get(), nullptr)); }, {}));
       }},
      {"A kernel whose time varies from launch to launch", [] {
         std::size_t k = 0;
         return is_accepted(measure([&] { spin<<<1, 1>>>(200 + 100 * Random<float>{}(k++)); }, {}));
       }}};
}
