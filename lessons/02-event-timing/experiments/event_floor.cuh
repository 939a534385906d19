// Measures the timer overhead of a pair of events, with kernels of known length.
#pragma once

#include "stopwatch.cuh"
#include "support/event_pair.cuh"

using namespace stopwatch;

inline void find_the_floor(Lesson& lesson) {
  const auto on_idle_gpu = [&](const auto& code) {
    return sample(lesson.repeats(usual_repeats), [&] { return time_with_events_us(code); });
  };
  const auto behind_delay = [&](const auto& code) {
    return sample(lesson.repeats(usual_repeats), [&] {
      // listing: delay
      spin<<<1, 1>>>(200);               // Keeps the GPU busy for 200 us ...
      return time_with_events_us(code);  // ... while the host queues start, kernel and stop.
      // end of listing
    });
  };
  const auto nothing = [] { empty_kernel<<<1, 1>>>(); };
  nothing();
  spin<<<1, 1>>>(1);
  finish_launches();

  Table table{.title = "The event floor, against kernels of known length", .id = "event-floor"};
  table.add("empty kernel, idle GPU", on_idle_gpu(nothing));
  table.add("empty kernel", behind_delay(nothing));
  const double floor_us = table.us("empty kernel");
  for (const double us : {2, 10, 100, 1000}) {
    const Summary time = behind_delay([&] { spin<<<1, 1>>>(us); });
    table.add(concat(us, " us kernel"), time)
        .with("too high, %", 100 * (time.median_us / us - 1))
        .with("less floor, us", time.median_us - floor_us);
  }
  finish_launches();
  lesson.show(table);

  const double less_floor_us = table.us("100 us kernel") - floor_us;
  lesson.claim({
      .text = "On an idle GPU, a pair of events also times the host's launch call: over 1 us more.",
      .held = table.us("empty kernel, idle GPU") > floor_us + 1,  // Events resolve about 0.5 us.
      .evidence = table.versus("empty kernel, idle GPU", "empty kernel"),
      .otherwise = "The driver sends commands in batches, as it does on Windows.",
      .id = "idle-gpu-times-launch",
  });
  lesson.claim({
      .text = "Events add a fixed floor: take it off, and a 100 us kernel reads within 2 us.",
      .held = std::abs(less_floor_us - 100) < 2,
      .evidence = concat(time_text(table.us("100 us kernel")), " less ", time_text(floor_us),
                         " is ", fixed(less_floor_us, 1), " us"),
      .otherwise = "Another program shares the card, or launches block.",
      .id = "floor-is-fixed",
  });
}
