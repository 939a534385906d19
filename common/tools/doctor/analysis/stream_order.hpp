// A trace does not say when the GPU reached an event. This finds the earliest possible time, by
// following CUDA's rules for the order of work in streams.
#pragma once

#include <utility>

#include "records.hpp"

namespace doctor {

// Call its functions in the order of the program's calls.
class StreamOrder {
 public:
  void describe(std::uint32_t stream, std::uint32_t context, std::string_view kind) {
    Stream& described = streams_[stream];
    described.context = context;
    described.is_legacy = kind == "legacy";
    described.is_blocking = kind == "blocking";
  }

  // Later work in this stream cannot start before `end_us`. Returns when all its work has ended.
  double occupy(std::uint32_t stream, double end_us) {
    if (stream == all_streams) return latest_us_ = std::max(latest_us_, end_us);
    Stream& own = streams_[stream];
    end_us = std::max(end_us, all_wait_until_us_);
    // The legacy default stream and the blocking streams of a context wait for each other.
    Context& context = contexts_[own.context];
    if (own.is_legacy) end_us = std::max(end_us, context.blocking_end_us);
    if (own.is_blocking) end_us = std::max(end_us, context.legacy_end_us);
    own.end_us = std::max(own.end_us, end_us);
    if (own.is_legacy) context.legacy_end_us = own.end_us;
    if (own.is_blocking) context.blocking_end_us = std::max(context.blocking_end_us, own.end_us);
    latest_us_ = std::max(latest_us_, own.end_us);
    return own.end_us;
  }

  void record(const Call& call) {
    if (events_.size() == max_events) older_events_ = std::exchange(events_, {});
    const std::uint32_t id = call.is_captured ? in_a_graph : call.id;
    events_[call.event] = {occupy(call.stream, call.start_us), id, call.site, call.stream,
                           call.thread};
  }

  void wait(const Call& call) {
    const double until_us = mark_of(call.event).us;
    if (call.stream == all_streams) all_wait_until_us_ = std::max(all_wait_until_us_, until_us);
    occupy(call.stream, until_us);
  }

  [[nodiscard]] Reading read(const Call& call) const {
    Reading reading = {mark_of(call.event), mark_of(call.stream), call.value_us, true};
    if (reading.start.call == 0 || reading.stop.call == 0)
      reading.obstacle = "its events are too old";
    if (reading.start.call == in_a_graph || reading.stop.call == in_a_graph) {
      reading.obstacle = "a CUDA graph records its events";
    }
    return reading;
  }

 private:
  static constexpr std::size_t max_events = 100'000;  // Older ones are forgotten, to save memory.
  static constexpr std::uint32_t all_streams = 0;     // For cuCtxRecordEvent and cuCtxWaitEvent.
  static constexpr std::uint32_t in_a_graph = UINT32_MAX;

  [[nodiscard]] Reading::End mark_of(std::uint32_t event) const {
    if (events_.contains(event)) return events_.at(event);
    return older_events_.contains(event) ? older_events_.at(event) : Reading::End{};
  }

  struct Stream {
    double end_us = 0;
    std::uint32_t context = 0;
    bool is_legacy = false, is_blocking = false;
  };
  struct Context {
    double legacy_end_us = 0, blocking_end_us = 0;
  };
  std::map<std::uint32_t, Stream> streams_;
  std::map<std::uint32_t, Context> contexts_;
  std::map<std::uint32_t, Reading::End> events_, older_events_;
  double latest_us_ = 0, all_wait_until_us_ = 0;
};

}  // namespace doctor
