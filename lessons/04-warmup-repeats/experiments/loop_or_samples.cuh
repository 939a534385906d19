// One run, the average of a loop, and the median of samples.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void one_or_a_hundred(Lesson& lesson) {
  const Workload job(small_size(lesson));
  const std::size_t count = lesson.repeats(100);
  Table table{.title = concat("One run, ", count, " in a loop, and ", count,
                              " samples; then with 1 ms stolen once"),
              .size = concat(job.n),
              .id = "loop-or-samples"};
  once_us([&] { job.launch(); });
  table.add("one run", summarise({once_us([&] { job.launch(); })}));

  for (const std::string suffix : {"", ", disturbed"}) {
    // Stands in for whatever else takes the GPU now and then, such as a desktop.
    std::size_t launches = 0;
    const Launch launch = [&] {
      if (!suffix.empty() && launches++ % count == 0) spin<<<1, 1>>>(1000);
      job.launch();
    };
    const Launch loop = [&] {
      for (std::size_t i = 0; i < count; ++i) launch();
    };
    table.add("loop" + suffix, summarise({once_us(loop, 2000) / static_cast<double>(count)}));
    const Summary time = sample(count, [&] { return once_us(launch); });
    table.add("samples" + suffix, time).with("min, us", time.min_us).with("mean, us", time.mean_us);
  }
  lesson.show(table);
  lesson.claim({
      .text = "A disturbance moves a loop's average. It leaves the median of samples alone.",
      .held = table.us("loop, disturbed") > 1.2 * table.us("loop") &&
              table.us("samples, disturbed") < 1.1 * table.us("samples"),
      .evidence = table.versus("loop, disturbed", "loop") + "; " +
                  table.versus("samples, disturbed", "samples"),
      .otherwise = "There are too few repeats for a median, or so many that 1 ms is lost in them.",
      .id = "median-is-robust",
  });
}
