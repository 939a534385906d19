// Events measure only their own stream. This finds, and then includes, work on the other streams.
#pragma once

#include "stopwatch/core/errors.cuh"
#include "stopwatch/verify/check.hpp"

namespace stopwatch::detail {

// Adds a fork and a join around a launch, so that events on `stream` enclose all of its work.
class AllStreams {
 public:
  // The GPU does the waiting if the driver supports that. Otherwise the host synchronizes, which
  // has more overhead.
  explicit AllStreams(cudaStream_t stream, bool allow_gpu_wait = true);

  void run(const Launch& launch);

  // Takes samples of `launch` with and without the fork and join, for at least `at_least_us`.
  // Returns true if they are clearly longer with it. `prepare` runs before each sample, and `empty`
  // launches an empty kernel.
  bool finds_missed_work(EventTimer& timer, const Launch& prepare, const Launch& launch,
                         const Launch& empty, double at_least_us);

 private:
  // Returns one sample with the fork and join, minus the host time that they can add to it.
  double joined_sample_us(EventTimer& timer, const Launch& launch);

  cudaStream_t stream_;
  Event fork_{cudaEventDisableTiming}, join_{cudaEventDisableTiming};
  bool waits_on_gpu_;
  double host_us_ = 0;
};

}  // namespace stopwatch::detail
