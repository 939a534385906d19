// The pipeline as a list of stages, on the CPU and on the GPU. One pass through it is a frame.
#pragma once

#include "../../kernels.cuh"
#include "stopwatch.cuh"
#include "trace.hpp"

struct Counter {
  std::string name;  // The kernel's own, which is what a profiler calls it.
  void (*launch)(const Pixel* image, std::size_t n, Count* counts);
};
inline const Counter before_fix = {"count_globally", launch_count_globally};
inline const Counter after_fix = {"count_in_shared", launch_count_in_shared};

struct Stage {
  std::string name;
  stopwatch::Launch run;
};

// A dull image, whose pixels use only the middle 64 levels.
struct DullImage {
  __host__ __device__ Pixel operator()(std::size_t i) const {
    return 96 + stopwatch::Random<Pixel>{}(i) / 4;
  }
};

struct OnHost {
  explicit OnHost(std::vector<Pixel> pixels) : image(std::move(pixels)), result(image.size()) {}

  std::vector<Stage> stages() {
    const auto count = [this] {
      counts.assign(levels, 0);
      for (const Pixel pixel : image) ++counts[pixel];
    };
    const auto build = [this] {
      Count no_brighter = 0;
      for (unsigned level = 0; level < levels; ++level) {
        no_brighter += counts[level];
        table[level] = static_cast<Pixel>(255 * no_brighter / image.size());
      }
    };
    const auto apply = [this] {
      std::transform(image.begin(), image.end(), result.begin(), [&](Pixel p) { return table[p]; });
    };
    return {{"count", count}, {"build", build}, {"apply", apply}};
  }

  std::vector<Pixel> image, result;
  std::vector<Count> counts;
  Pixel table[levels] = {};
};

class OnDevice {
 public:
  explicit OnDevice(const std::vector<Pixel>& pixels)
      : n_(pixels.size()), image_(n_), result_(n_), pinned_image_(pixels), pinned_result_(n_) {}

  // Each only queues its work, and is named as the tracer will name that work.
  [[nodiscard]] std::vector<Stage> stages(const Counter& counter) const {
    const auto copy = [this](Pixel* to, const Pixel* from) {
      CUDA_CHECK(cudaMemcpyAsync(to, from, n_, cudaMemcpyDefault));
    };
    Pixel *image = image_.data(), *table = table_.data(), *result = result_.data();
    Count* counts = counts_.data();
    return {{"upload", [=, this] { copy(image, pinned_image_.data()); }},
            {"memset", [=] { CUDA_CHECK(cudaMemsetAsync(counts, 0, levels * sizeof(Count))); }},
            {counter.name, [=, this] { counter.launch(image, n_, counts); }},
            {"build_table", [=, this] { launch_build_table(counts, n_, table); }},
            {"apply_table", [=, this] { launch_apply_table(image, n_, table, result); }},
            {"download", [=, this] { copy(pinned_result_.data(), result); }}};
  }

  // Poisons what an earlier frame left on the GPU, and compares what comes back.
  [[nodiscard]] stopwatch::Check gives(std::span<const Pixel> expected) const {
    return [=, this](const stopwatch::Launch& frame) {
      for (const auto* stale : {&image_, &table_, &result_}) {
        CUDA_CHECK(cudaMemset(stale->data(), 0x7F, stale->bytes()));
      }
      const auto right = [=](std::size_t i) { return expected[i]; };
      return stopwatch::matches_on_host(pinned_result_.span(), right)([&] {
        frame();
        stopwatch::finish_launches();
      });
    };
  }

 private:
  std::size_t n_;
  stopwatch::DeviceArray<Pixel> image_, result_, table_{levels};
  stopwatch::DeviceArray<Count> counts_{levels};
  stopwatch::PinnedArray<Pixel> pinned_image_, pinned_result_;
};

inline void run_all(const std::vector<Stage>& stages) {
  for (const Stage& stage : stages) stage.run();
}

// One frame on the GPU, with a range around each stage and an event after it.
inline void trace_frame(const std::vector<Stage>& stages, Trace& trace) {
  using namespace stopwatch;
  const std::vector<Event> marks(stages.size() + 1);
  const Range frame(trace, "frame");
  const double zero_us = now_us();  // The GPU is idle, so it reaches the first event at once.
  CUDA_CHECK(cudaEventRecord(marks[0]));
  for (std::size_t k = 0; k < stages.size(); ++k) {
    const Range range(trace, stages[k].name);
    stages[k].run();
    CUDA_CHECK(cudaEventRecord(marks[k + 1]));
  }
  {
    const Range range(trace, "wait");
    finish_launches();
  }
  const auto at = [&](std::size_t k) { return zero_us + elapsed_us(marks[0], marks[k]); };
  for (std::size_t k = 0; k < stages.size(); ++k) {
    trace.push_back({Lane::events, stages[k].name, {k == 0 ? zero_us : at(k), at(k + 1)}});
  }
}

inline std::vector<std::string> names_of(const std::vector<Stage>& stages) {
  std::vector<std::string> names = {"wait"};
  for (const Stage& stage : stages) names.insert(names.end() - 1, stage.name);
  return names;
}
