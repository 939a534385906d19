// Each stage on the GPU, timed by events, by CUPTI and by the host.
#pragma once

#include "stopwatch.cuh"
#include "support/pipeline.cuh"
#include "support/tracer.hpp"

using namespace stopwatch;

inline Trace trace_the_gpu(Lesson& lesson, Tracer& tracer, const std::vector<Stage>& stages) {
  Trace warm_up, trace;  // The first traced frame pays for the tracer's buffers.
  trace_frame(stages, warm_up);
  tracer.collect(warm_up);
  for (std::size_t k = 0; k < lesson.repeats(9); ++k) trace_frame(stages, trace);
  tracer.collect(trace);
  return trace;
}

inline void show_stages(Lesson& lesson, const std::string& title, const std::string& id,
                        const std::vector<Stage>& stages, const Trace& trace) {
  Table table{.title = title + ": the time by events, by CUPTI, and by the host's range", .id = id};
  for (const Stage& stage : stages) {
    table.add(stage.name, time_in(trace, Lane::events, stage.name))
        .with("CUPTI, us", time_in(trace, Lane::cupti, stage.name).median_us)
        .with("range, us", time_in(trace, Lane::host, stage.name).median_us);
  }
  lesson.show(table);
  lesson.print(title + ", " + timeline(trace, names_of(stages)));
}

inline void judge(Lesson& lesson, const std::vector<Stage>& stages, const Trace& trace) {
  const auto us = [&](Lane lane, const std::string& name) {
    return time_in(trace, lane, name).median_us;
  };
  const double by_events = us(Lane::events, before_fix.name),
               by_cupti = us(Lane::cupti, before_fix.name);
  double frame_us = 0;
  for (const Stage& stage : stages) frame_us += us(Lane::events, stage.name);
  lesson.claim({
      .text =
          "The kernel that only reads the image takes twice as long as one that also writes it.",
      .held = by_events > 2 * us(Lane::events, "apply_table"),
      .evidence =
          concat(time_text(by_events), " against ", time_text(us(Lane::events, "apply_table")),
                 ", and ", fixed(100 * by_events / frame_us, 0), "% of the frame"),
      .otherwise = "The image is so small that every kernel is near the floor.",
      .id = "counting-dominates",
  });
  lesson.claim({
      .text = "A range round a launch holds the launch, and not the kernel.",
      .held = us(Lane::host, before_fix.name) < by_events / 2,
      .evidence =
          concat(time_text(us(Lane::host, before_fix.name)), " against ", time_text(by_events)),
      .otherwise = "The image is small, or launches block, as they do under Nsight Compute.",
      .id = "range-holds-launch",
  });
  if (std::isnan(by_cupti)) return;
  lesson.claim({
      .text = "On a long kernel, CUPTI and events agree within 5%.",
      .held = std::abs(by_events / by_cupti - 1) < 0.05,
      .evidence = concat("CUPTI ", time_text(by_cupti), ", events ", time_text(by_events)),
      .otherwise = "The kernel is short, so the gaps round it count.",
      .id = "cupti-agrees",
  });
}

// Returns the two traces, one after the other.
inline Trace trace_both_versions(Lesson& lesson, const OnDevice& gpu) {
  Tracer tracer;
  Trace before = trace_the_gpu(lesson, tracer, gpu.stages(before_fix));
  const Trace after = trace_the_gpu(lesson, tracer, gpu.stages(after_fix));
  if (time_in(before, Lane::cupti, before_fix.name).samples == 0) {
    lesson.say(concat("CUPTI is not tracing: ",
                      tracer.problem().empty() ? "it gave no records" : tracer.problem(),
                      ". Going on with events."));
  }
  show_stages(lesson, "As planted", "stages-before", gpu.stages(before_fix), before);
  show_stages(lesson, "Mended", "stages-after", gpu.stages(after_fix), after);
  judge(lesson, gpu.stages(before_fix), before);
  before.insert(before.end(), after.begin(), after.end());
  return before;
}
