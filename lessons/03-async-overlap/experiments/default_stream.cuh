// A launch on the default stream serializes the other streams.
#pragma once

#include "stopwatch.cuh"
#include "support/two_jobs.cuh"

using namespace stopwatch;

inline void share_the_gpu(Lesson& lesson) {
  const auto eight_kernels = [&](unsigned stream_flags, bool default_stream_between) {
    std::vector<Stream> streams;
    while (streams.size() < 8) streams.emplace_back(stream_flags);
    return sample(lesson.repeats(usual_repeats), [&] {
      const double start = now_us();
      for (const Stream& stream : streams) {
        spin<<<1, 1, 0, stream>>>(2000);
        if (default_stream_between) spin<<<1, 1>>>(1);
      }
      finish_launches();
      return now_us() - start;
    });
  };

  Table table{.title = "Eight kernels of 2 ms, one thread each, on eight streams",
              .id = "eight-streams"};
  table.add("alone", eight_kernels(cudaStreamDefault, false));
  table.add("default stream between", eight_kernels(cudaStreamDefault, true));
  table.add("the same, non-blocking streams", eight_kernels(cudaStreamNonBlocking, true));
  lesson.show(table);
  lesson.claim({
      .text = "A launch on the default stream makes ordinary streams run one after another.",
      .held = table.speedup("alone", "default stream between") > 2,
      .evidence = table.versus("alone", "default stream between"),
      .otherwise = "It was built with --default-stream per-thread, or launches block.",
      .id = "default-stream-serializes",
  });
}
