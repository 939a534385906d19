// Measures three limits on a workload: launch overhead, memory bandwidth and arithmetic throughput.
#pragma once

#include "stopwatch/study/verdict.hpp"
#include "stopwatch/timing/measure.cuh"

namespace stopwatch {

// Times `count` launches of an empty kernel.
Measurement measure_launches(int count, const Settings& settings = {});

// Times a kernel that only does multiply-adds, on every SM. Its gflops() is the compute roof. For
// fp16 and bf16, it times a large matrix multiplication of cuBLAS instead.
Measurement measure_arithmetic(Arithmetic kind, const Settings& settings = {});

namespace detail {
Measurement measure_tensor_cores(Arithmetic kind, const Settings& settings);
}

// Measures the memory and arithmetic limits of one workload, for verdict_for().
class WorkLimits {
 public:
  // With a limit of your own, it measures neither of them.
  WorkLimits(const Work& work, Arithmetic kind, const Settings& settings,
             std::optional<OwnLimit> own = {});

  [[nodiscard]] const Measurement& copy() const { return copy_; }
  [[nodiscard]] Limits limits(int launches = 1, cudaStream_t stream = nullptr) const;

 private:
  Work work_;
  Arithmetic kind_;
  Settings settings_;
  std::optional<OwnLimit> own_;
  Measurement copy_, arithmetic_;
};

}  // namespace stopwatch
