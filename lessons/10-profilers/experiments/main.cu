// Lesson 10: does a profiler agree with my timer?
// A timer measures the total time of a pipeline. A trace shows the time of each stage.
#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"
#include "trace.hpp"

using namespace stopwatch;

struct Counter {
  std::string name;  // The kernel's name, as a profiler reports it.
  void (*launch)(const Pixel* image, std::size_t n, Count* counts);
};
const Counter before_fix = {"count_globally", launch_count_globally};
const Counter after_fix = {"count_in_shared", launch_count_in_shared};

struct Stage {
  std::string name;
  Launch run;
  std::string id{};  // The row's id in result files. If empty, it is made from the name.
};

// An image whose pixels use only the middle 64 levels.
struct LowContrastImage {
  __host__ __device__ Pixel operator()(std::size_t i) const { return 96 + Random<Pixel>{}(i) / 4; }
};

struct OnHost {
  explicit OnHost(std::vector<Pixel> pixels) : image(std::move(pixels)), result(image.size()) {}

  std::vector<Stage> stages() {
    const auto count = [this] {
      counts.assign(levels, 0);
      for (const Pixel pixel : image) ++counts[pixel];
    };
    const auto build = [this] {
      Count at_or_below = 0;
      for (unsigned level = 0; level < levels; ++level) {
        at_or_below += counts[level];
        table[level] = static_cast<Pixel>(255 * at_or_below / image.size());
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

  // Each stage is asynchronous. Its name is the name that the tracer gives to its work.
  [[nodiscard]] std::vector<Stage> stages(const Counter& counter) const {
    const auto copy = [this](Pixel* to, const Pixel* from) {
      CUDA_CHECK(cudaMemcpyAsync(to, from, n_, cudaMemcpyDefault));
    };
    Pixel *image = image_.data(), *table = table_.data(), *result = result_.data();
    Count* counts = counts_.data();
    return {{"H2D copy", [=, this] { copy(image, pinned_image_.data()); }, "upload"},
            {"memset", [=] { CUDA_CHECK(cudaMemsetAsync(counts, 0, levels * sizeof(Count))); }},
            {counter.name, [=, this] { counter.launch(image, n_, counts); }},
            {"build_table", [=, this] { launch_build_table(counts, n_, table); }},
            {"apply_table", [=, this] { launch_apply_table(image, n_, table, result); }},
            {"D2H copy", [=, this] { copy(pinned_result_.data(), result); }, "download"}};
  }

  // Overwrites the data that an earlier frame left on the GPU, runs a frame and checks its result.
  [[nodiscard]] Check check_against(std::span<const Pixel> expected) const {
    return [=, this](const Launch& frame) {
      for (const auto* stale : {&image_, &table_, &result_}) {
        CUDA_CHECK(cudaMemset(stale->data(), 0x7F, stale->bytes()));
      }
      const auto expected_at = [=](std::size_t i) { return expected[i]; };
      return matches_on_host(pinned_result_.span(), expected_at)([&] {
        frame();
        finish_launches();
      });
    };
  }

 private:
  std::size_t n_;
  DeviceArray<Pixel> image_, result_, table_{levels};
  DeviceArray<Count> counts_{levels};
  PinnedArray<Pixel> pinned_image_, pinned_result_;
};

void run_all(const std::vector<Stage>& stages) {
  for (const Stage& stage : stages) stage.run();
}

// Runs one frame on the GPU, with a range around each stage and an event after each stage.
void trace_frame(const std::vector<Stage>& stages, Trace& trace) {
  const std::vector<Event> marks(stages.size() + 1);
  const Range frame(trace, "frame");
  const double zero_us = now_us();  // The GPU is idle, so it records the first event immediately.
  CUDA_CHECK(cudaEventRecord(marks[0]));
  for (std::size_t k = 0; k < stages.size(); ++k) {
    const Range range(trace, stages[k].name);
    stages[k].run();
    CUDA_CHECK(cudaEventRecord(marks[k + 1]));
  }
  {
    const Range range(trace, "synchronize");
    finish_launches();
  }
  const auto at = [&](std::size_t k) { return zero_us + elapsed_us(marks[0], marks[k]); };
  for (std::size_t k = 0; k < stages.size(); ++k) {
    trace.push_back({Lane::events, stages[k].name, {k == 0 ? zero_us : at(k), at(k + 1)}});
  }
}

void show_stages(Lesson& lesson, const std::vector<Stage>& stages, const Trace& trace) {
  Table table{.title = "Before the fix: each stage timed with events, CUPTI and a host range",
              .id = "stages-before"};
  for (const Stage& stage : stages) {
    table.add(stage.name, time_in(trace, Lane::events, stage.name))
        .with("CUPTI, us", time_in(trace, Lane::cupti, stage.name).median_us)
        .with("range, us", time_in(trace, Lane::host, stage.name).median_us)
        .id = stage.id;
  }
  lesson.show(table);
}

void test_trace_claims(Lesson& lesson, const std::vector<Stage>& stages, const Trace& trace) {
  const auto us = [&](Lane lane, const std::string& name) {
    return time_in(trace, lane, name).median_us;
  };
  const double by_events = us(Lane::events, before_fix.name),
               by_cupti = us(Lane::cupti, before_fix.name);
  const std::string too_small = reason::when(
      by_events < 100, "The image is so small that count_globally takes less than 100 us.");
  double frame_us = 0;
  for (const Stage& stage : stages) frame_us += us(Lane::events, stage.name);
  lesson.claim({
      .text = "count_globally moves fewer bytes than apply_table, but takes over twice as long.",
      .held = by_events > 2 * us(Lane::events, "apply_table"),
      .evidence =
          concat(time_text(by_events), " versus ", time_text(us(Lane::events, "apply_table")),
                 ", and ", fixed(100 * by_events / frame_us, 0), "% of the frame"),
      .id = "counting-dominates",
      .unless = too_small,
  });
  lesson.claim({
      .text = "A host range around a launch measures the launch overhead, not the kernel.",
      .held = us(Lane::host, before_fix.name) < by_events / 2,
      .evidence =
          concat(time_text(us(Lane::host, before_fix.name)), " versus ", time_text(by_events)),
      .id = "range-holds-launch",
      .unless = too_small,
  });
  if (std::isnan(by_cupti)) return;
  lesson.claim({
      .text = "For a long kernel, CUPTI and events agree within 5%.",
      .held = std::abs(by_events / by_cupti - 1) < 0.05,
      .evidence = concat("CUPTI ", time_text(by_cupti), ", events ", time_text(by_events)),
      .id = "cupti-agrees",
      .unless = reason::when(by_events < 500, "The kernel is not long: it takes less than 500 us."),
  });
}

Trace trace_the_gpu(Lesson& lesson, const std::vector<Stage>& stages) {
  Tracer tracer;
  Trace warm_up, trace;  // The first traced frame also allocates the tracer's buffers.
  trace_frame(stages, warm_up);
  tracer.collect(warm_up);
  for (std::size_t k = 0; k < lesson.repeats(9); ++k) trace_frame(stages, trace);
  tracer.collect(trace);
  if (time_in(trace, Lane::cupti, before_fix.name).samples == 0) {
    lesson.say(concat("CUPTI is not tracing: ",
                      tracer.problem().empty() ? "it returned no records" : tracer.problem(),
                      ". Continuing with events only."));
  }
  show_stages(lesson, stages, trace);
  test_trace_claims(lesson, stages, trace);
  return trace;
}

// CPU code is synchronous, so a range contains the work itself. This function also computes the
// expected result for the GPU.
Trace trace_the_cpu(Lesson& lesson, OnHost& host) {
  const std::vector<Stage> stages = host.stages();
  Trace trace;
  for (std::size_t k = 0; k < lesson.repeats(9); ++k) {
    const Range frame(trace, "frame on the CPU");
    for (const Stage& stage : stages) {
      const Range range(trace, stage.name);
      stage.run();
    }
  }
  Table table{.title = "The pipeline on the CPU, timed with ranges",
              .size = concat(host.image.size()),
              .id = "cpu-stages"};
  for (const Stage& stage : stages) table.add(stage.name, time_in(trace, Lane::host, stage.name));
  lesson.show(table);
  return trace;
}

// This runs before tracing starts, so that the times include no profiler overhead.
void time_whole_frames(Lesson& lesson, const OnDevice& gpu, const OnHost& host) {
  Table table{.title = "Whole frames, without tracing",
              .size = concat(host.image.size()),
              .id = "whole-frames"};
  for (const Counter& counter : std::vector<Counter>{before_fix, after_fix}) {
    const std::vector<Stage> stages = gpu.stages(counter);
    table.add(counter.name, measure([&] { run_all(stages); }, {}, lesson.settings(),
                                    gpu.check_against(host.result)));
  }
  lesson.show(table);
  lesson.claim({
      .text = "Fixing the slowest kernel in the trace speeds up the whole frame.",
      .held = table.speedup(after_fix.name, before_fix.name) > 1.2,
      .evidence = table.versus(after_fix.name, before_fix.name),
      .id = "fix-speeds-up-frame",
      .unless = reason::when(table.us(before_fix.name) < 200,
                             "The image is so small that a frame is mostly launch overhead."),
  });
}

void run_experiments(Lesson& lesson) {
  const std::size_t n = lesson.options().size.value_or(3840 * 2160);
  if (lesson.has_gpu()) require_device_memory(2 * n);
  require_host_memory(2 * n);
  OnHost host{std::vector<Pixel>(n)};
  for (std::size_t i = 0; i < n; ++i) host.image[i] = LowContrastImage{}(i);
  Trace whole = trace_the_cpu(lesson, host);

  if (lesson.gpu_for("the pipeline on the GPU, timed with events and CUPTI")) {
    const OnDevice gpu(host.image);
    time_whole_frames(lesson, gpu, host);
    for (const Activity& one : trace_the_gpu(lesson, gpu.stages(before_fix))) whole.push_back(one);
  }
  if (!lesson.options().own_file.empty()) lesson.save(to_trace_json(whole));
}

int main(int argc, char** argv) {
  return run({.name = "10-profilers",
              .question = "Does a profiler agree with my timer?",
              .size = "pixels",
              .repeats = true,
              .own_file = trace_file},
             argc, argv, run_experiments);
}
