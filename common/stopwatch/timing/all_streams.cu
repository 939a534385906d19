#include "stopwatch/timing/all_streams.cuh"

#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/host.hpp"
#include "stopwatch/timing/statistics.hpp"

namespace stopwatch::detail {

AllStreams::AllStreams(cudaStream_t stream, bool allow_gpu_wait)
    : stream_(stream),
      waits_on_gpu_(allow_gpu_wait && record_after_all_streams(join_) &&
                    make_all_streams_wait(join_)) {}

void AllStreams::run(const Launch& launch) {
  if (!waits_on_gpu_) {
    STOPWATCH_CHECK(cudaStreamSynchronize(stream_));
    host_us_ = wall_us(launch);
    return finish_launches();
  }
  bool is_joined = false;
  host_us_ = wall_us([&] {
    STOPWATCH_CHECK(cudaEventRecord(fork_, stream_));
    is_joined = make_all_streams_wait(fork_);
  });
  launch();
  host_us_ += wall_us([&] {
    is_joined = is_joined && record_after_all_streams(join_);
    if (is_joined) STOPWATCH_CHECK(cudaStreamWaitEvent(stream_, join_));
  });
  if (!is_joined) finish_launches();  // This also reports the cause, if a kernel has failed.
}

double AllStreams::joined_sample_us(EventTimer& timer, const Launch& launch) {
  const double us = timer.sample_us([&] { run(launch); });
  return waits_on_gpu_ && !timer.host_was_late() ? us : us - host_us_;
}

bool AllStreams::finds_missed_work(EventTimer& timer, const Launch& prepare, const Launch& launch,
                                   const Launch& empty, double at_least_us) {
  const double end = now_us() + at_least_us;
  const Launch joined_empty = [&] { run(empty); };
  const double overhead_us = sample(5, [&] { return timer.sample_us(joined_empty); }).min_us -
                             sample(3, [&] { return timer.sample_us(empty); }).min_us;
  const double margin_us = 2 * std::max(overhead_us, 0.0) + 2;

  // Noise only makes samples longer, so the shortest joined sample is the evidence.
  std::vector<double> plain_us;
  double joined_us = INFINITY;
  const auto exceeds = [&](double factor, double share) {
    return joined_us > factor * quantile(plain_us, share) + margin_us;
  };
  for (;;) {
    prepare();
    plain_us.push_back(timer.sample_us(launch));
    std::ranges::sort(plain_us);
    prepare();
    joined_us = std::min(joined_us, joined_sample_us(timer, launch));
    if (now_us() < end) continue;
    if (!exceeds(1.02, 0)) return false;
    if (plain_us.size() >= 3 && exceeds(1.25, 1)) return true;
    if (plain_us.size() >= 12) return exceeds(1.02, 0.75);
  }
}

}  // namespace stopwatch::detail
