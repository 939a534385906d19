// Draws the kernel and the host work, with the synchronization between them and after both.
#pragma once

#include "stopwatch.cuh"
#include "support/two_jobs.cuh"

using namespace stopwatch;

inline void draw_timelines(Lesson& lesson) {
  overlap(carry_on);  // Warms up: lesson 04.
  const Timeline in_turn = overlap(wait_for_gpu);
  const Timeline together = overlap(carry_on);
  const double total_us = std::max(in_turn.wait.end_us, together.wait.end_us);

  Table spans{.title = "Timelines", .id = "timelines"};
  const auto record = [&](const std::string& name, Span span) {
    spans.add(name, summarise({span.end_us - span.start_us})).with("start_us", span.start_us);
  };
  const auto show = [&](const std::string& name, const Timeline& t) {
    const std::string waits = draw(t.wait, 'w', total_us, draw(t.blocked, 'w', total_us));
    lesson.print(name + ": " + time_text(t.wait.end_us) + " (K kernel, H host work, w waiting)" +
                 "\n  GPU   " + draw(t.kernel, 'K', total_us) + "\n  host  " +
                 draw(t.host_work, 'H', total_us, waits) + "\n");
    record(name + ": kernel", t.kernel);
    record(name + ": host work", t.host_work);
  };
  show("Wait between them", in_turn);
  show("Wait after both", together);
  lesson.record(spans);
}
