// Decides what limits a kernel, and whether two times differ by more than the noise.
#pragma once

#include <array>
#include <string>

#include "stopwatch/timing/measurement.hpp"

namespace stopwatch {

// The data type of a Work's operations. On one GPU, their throughputs can differ by a factor of 64.
// fp16 and bf16 mean matrix multiplications on the Tensor Cores, with fp32 sums.
enum class Arithmetic : std::uint8_t { fp32, fp64, int32, fp16, bf16 };

// A limit that the user supplies. Without a time, it says that no limit is known.
struct OwnLimit {
  std::string name{};     // Such as "PCIe".
  double us = no_figure;  // The time that the work would take at this limit.
};
inline const OwnLimit no_known_limit{};

// Each limit is the time that the work would take if that resource were the only bottleneck. All
// of them include the timer overhead, `floor_us`.
struct Limits {
  double floor_us = no_figure;
  double launch_us = no_figure;
  double memory_us = no_figure;
  double arithmetic_us = no_figure;
  // No correct measurement can be shorter than this. It is calculated, and has no timer overhead.
  double shortest_us = no_figure;
  OwnLimit own{};  // If it has a time, `memory_us` and `arithmetic_us` have none.
  double shortest_arithmetic_us = no_figure;  // Like `shortest_us`, for the operations.
  double peak_us = no_figure;                 // The result of time_at_peak_us().
};

// The time to move the data that the L2 cache cannot hold, at the theoretical bandwidth.
double shortest_possible_us(const Work& work, const Device& device, Cache cache);

// The time to move all bytes at the theoretical bandwidth. It is unknown if they are in the cache.
double time_at_peak_us(const Work& work, const Device& device, Cache cache);

// The time for the operations on the fastest Tensor Cores of the compute capability `major`.
double shortest_arithmetic_us(const Work& work, Arithmetic kind, const Device& device, int major);

// True if the bytes move faster than device memory can deliver them, and clearly faster than a
// copy.
bool is_above_peak(double us, const Limits& limits);

namespace warning {
inline constexpr const char* impossible_bytes =
    "Impossible: device memory cannot move this many bytes in this time. The byte count is too "
    "high, or the compiler removed accesses whose result is not stored. If the count has some "
    "bytes more than once, set Work::footprint (lesson 12).";
inline constexpr const char* impossible_operations =
    "Impossible: not even Tensor Cores can do this many operations in this time. The compiler "
    "probably removed arithmetic whose result is not stored. Store the result and check it. "
    "Otherwise the operation count is too high (lesson 04).";
inline constexpr const char* may_skip_work =
    "Not compared: its values are not checked, so the compiler may have removed arithmetic whose "
    "result is not stored. Store the result and check it (lesson 04).";
inline constexpr const char* above_measured_limit =
    "Faster than the measured limit, so that limit does not apply. If the code uses Tensor Cores, "
    "set Subject::arithmetic to Arithmetic::fp16 or bf16 (lesson 18). It may also use a CUDA "
    "graph, or the count of operations or launches is too high. To give another limit, set "
    "Subject::limit (lesson 12).";
}  // namespace warning

struct Verdict {
  std::string limit{};  // "launch", "memory", "arithmetic" or the user's name. It can be empty.
  double share = no_figure;  // The fraction of the highest speed that the limits allow.
  bool is_possible = true;   // False if the GPU cannot do the work in so short a time.
  std::string text{};
  bool limit_applies = true;  // False if the time is far below the launch, arithmetic or own limit.
  bool is_slow = false;       // True if the time is far above the limit.
  std::string footnote{};     // Why the time is impossible, or why the limit does not apply.
};

Verdict verdict_for(double us, const Limits& limits);

// Two measurements of one candidate. The other candidates are measured between them.
using Rounds = std::array<Summary, 2>;

struct Gap {
  double us = no_figure;
  double noise_us = no_figure;  // NaN if a round has only one sample. is_real() is then false.
  [[nodiscard]] bool is_real() const { return us > noise_us; }
};

// The noise is the sum of both candidates' interquartile ranges and their drifts between rounds.
// It is at least 1% of the longer time, and at least 0.5 us.
Gap gap_between(const Rounds& a, const Rounds& b);

}  // namespace stopwatch
