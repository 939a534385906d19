// Four ways to misuse events, and what the program would print.
#pragma once

#include "stopwatch.cuh"
#include "support/misuse.cuh"

using namespace stopwatch;

inline void misuse_events(Lesson& lesson) {
  const Stream stream(cudaStreamNonBlocking);
  Table table{.title = concat("A kernel of ", time_text(misuse::kernel_us),
                              ": what the program would print, and the status"),
              .id = "misuses"};
  const auto provoke = [&](const std::string& name, misuse::Reading (*attempt)(cudaStream_t)) {
    const misuse::Reading reading = attempt(stream);
    table.add(name, summarise({1e3 * reading.ms})).note = cudaGetErrorName(reading.status);
    return reading.status;
  };
  provoke("right way", misuse::right_way);
  const cudaError_t unrecorded = provoke("start never recorded", misuse::start_never_recorded);
  const cudaError_t too_soon = provoke("read too soon", misuse::read_too_soon);
  const cudaError_t disabled = provoke("timing disabled", misuse::timing_disabled);
  const cudaError_t elsewhere = provoke("wrong stream", misuse::wrong_stream);
  lesson.show(table);

  lesson.claim({
      .text = "Three of the misuses show only in the status of cudaEventElapsedTime.",
      .held = unrecorded == cudaErrorInvalidResourceHandle && too_soon == cudaErrorNotReady &&
              disabled == cudaErrorInvalidResourceHandle,
      .evidence = concat(cudaGetErrorString(unrecorded), "; ", cudaGetErrorString(too_soon), "; ",
                         cudaGetErrorString(disabled)),
      .otherwise = "Launches block here, so the kernel ended before it was read.",
      .id = "misuse-shows-in-status",
  });
  lesson.claim({
      .text = "Events on the wrong stream miss the kernel, and report no error at all.",
      .held = elsewhere == cudaSuccess && table.speedup("wrong stream", "right way") > 10,
      .evidence = table.versus("wrong stream", "right way"),
      .otherwise = "The stream is an ordinary one, or launches block: CUDA_LAUNCH_BLOCKING=1, or a "
                   "profiler.",
      .id = "wrong-stream-is-silent",
  });
}
