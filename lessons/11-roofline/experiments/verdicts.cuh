// Places each kernel on the roofline, and says what limits it.
#pragma once

#include <map>

#include "stopwatch.cuh"
#include "sweep.cuh"

using namespace stopwatch;

inline void place_on_chart(Lesson& lesson, const std::vector<Row>& kernels, const Roofs& roofs,
                           std::vector<Mark> marks) {
  Table verdicts{.title = "What binds each kernel", .id = "verdicts"};
  char letter = 'A';
  std::map<std::pair<std::uint64_t, std::uint64_t>, Limits> limits;  // By bytes and operations.
  for (const Row& row : kernels) {
    const auto [entry, is_new] = limits.try_emplace({row.work.bytes(), row.work.operations});
    if (is_new) entry->second = WorkLimits(row.work, Arithmetic::fp32, lesson.settings()).limits();
    const Verdict verdict = verdict_for(row.time.median_us, entry->second);  // As a Study does.
    const double intensity = intensity_of(row.work);
    marks.push_back({letter, intensity, row.gflops()});
    verdicts.add(concat(letter++, "  ", row.name))
        .with("ops/byte", intensity)
        .with("% of limit", 100 * verdict.share)
        .note = verdict.text;
  }
  lesson.print(chart(roofs, marks));
  lesson.show(verdicts);
}
