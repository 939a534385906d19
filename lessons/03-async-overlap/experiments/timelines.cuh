// Draws timelines of a kernel and host work. The host synchronizes between them, or after both.
#pragma once

#include "stopwatch.cuh"
#include "support/two_jobs.cuh"

using namespace stopwatch;

inline void draw_timelines(Lesson& lesson) {
  overlap(do_nothing);  // A warm-up (lesson 04).
  const Timeline serialized = overlap(synchronize_device);
  const Timeline concurrent = overlap(do_nothing);
  const double total_us = std::max(serialized.wait.end_us, concurrent.wait.end_us);

  Table spans{.title = "Timelines", .id = "timelines"};
  const auto record = [&](const std::string& name, const std::string& id, Span span) {
    spans.add(name, summarise({span.end_us - span.start_us})).with("start_us", span.start_us);
    spans.rows.back().id = id;
  };
  const auto show = [&](const std::string& name, const std::string& id, const Timeline& t) {
    const std::string waits = draw(t.wait, 'w', total_us, draw(t.blocked, 'w', total_us));
    lesson.print(name + ": " + time_text(t.wait.end_us) + " (K kernel, H host work, w waiting)" +
                 "\n  GPU   " + draw(t.kernel, 'K', total_us) + "\n  host  " +
                 draw(t.host_work, 'H', total_us, waits) + "\n");
    record(name + ": kernel", id + "-kernel", t.kernel);
    record(name + ": host work", id + "-host-work", t.host_work);
  };
  show("Synchronize between the jobs", "wait-between-them", serialized);
  show("Synchronize after both", "wait-after-both", concurrent);
  lesson.record(spans);
}
