// A recipe: work on two streams.
#pragma once

#include "several_launches.cuh"

// The events are on one stream. The other stream must start after it (the fork), and it must
// wait for the other stream at the end (the join).
inline Table two_streams(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n};
  Study study(lesson,
              {.title = "Two streams", .size = concat(n), .work = work, .id = "two-streams"});
  int* values = study.in_place("values", std::vector<int>(n, 1), std::vector<int>(n, 2));
  const Stream timed(cudaStreamNonBlocking), other(cudaStreamNonBlocking);
  const auto add_to = [&](std::size_t first, std::size_t count, cudaStream_t stream) {
    if (count > 0) add<<<blocks_for(count, 256), 256, 0, stream>>>(values + first, count, 1);
  };
  const Launch both_halves = [&] {
    add_to(0, n / 2, timed);
    add_to(n / 2, n - n / 2, other);
  };
  // listing: fork_and_join
  const Event fork(cudaEventDisableTiming), join(cudaEventDisableTiming);
  const Launch joined = [&] {
    CUDA_CHECK(cudaEventRecord(fork, timed));
    CUDA_CHECK(cudaStreamWaitEvent(other, fork));
    both_halves();
    CUDA_CHECK(cudaEventRecord(join, other));
    CUDA_CHECK(cudaStreamWaitEvent(timed, join));
  };
  // end of listing
  return study.time({{"one stream", [&] { add_to(0, n, timed); }, timed},
                     {"fork and join", joined, timed, 2},
                     {"no join", both_halves, timed, 2}});
}
