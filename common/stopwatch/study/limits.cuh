// Measures the GPU's three limits for a piece of work.
#pragma once

#include "stopwatch/study/verdict.hpp"
#include "stopwatch/timing/measure.cuh"

namespace stopwatch {

// What a Work's operations are done in. A GPU's rates for these can be 64 times apart.
enum class Arithmetic : std::uint8_t { fp32, fp64, int32 };

// So many launches of an empty kernel.
Measurement measure_launches(int count, const Settings& settings = {});

// Nothing but multiply-adds, on every multiprocessor. Its gflops() is the roof.
Measurement measure_arithmetic(Arithmetic kind, const Settings& settings = {});

// The least time for these operations, at the rate of that measurement.
inline double time_at_rate_us(std::uint64_t operations, const Measurement& roof) {
  const double share = static_cast<double>(operations) / static_cast<double>(roof.work.operations);
  return roof.floor_us + share * (roof.time.median_us - roof.floor_us);
}

// Measures the memory and arithmetic limits of one piece of work, for verdict_for().
class WorkLimits {
 public:
  WorkLimits(const Work& work, Arithmetic kind, const Settings& settings);

  [[nodiscard]] const Measurement& copy() const { return copy_; }
  [[nodiscard]] Limits limits(int launches = 1, cudaStream_t stream = nullptr) const;

 private:
  Work work_;
  Settings settings_;
  Measurement copy_, roof_;
};

}  // namespace stopwatch
