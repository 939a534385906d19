// Places each kernel on the roofline, and reports what limits it.
#pragma once

#include <map>

#include "stopwatch.cuh"
#include "sweep.cuh"

using namespace stopwatch;

inline void place_on_chart(Lesson& lesson, const std::vector<Row>& kernels, const Roofs& roofs,
                           std::vector<Mark> marks) {
  Table verdicts{.title = "What limits each kernel", .id = "verdicts"};
  char letter = 'A';
  std::map<std::pair<std::uint64_t, std::uint64_t>, Limits> limits;  // By bytes and operations.
  for (const Row& row : kernels) {
    const auto [entry, is_new] = limits.try_emplace({row.work.bytes(), row.work.operations});
    if (is_new) entry->second = WorkLimits(row.work, Arithmetic::fp32, lesson.settings()).limits();
    const Verdict verdict = verdict_for(row.time.median_us, entry->second);  // As in lesson 12.
    const double intensity = intensity_of(row.work);
    marks.push_back({letter, intensity, row.gflops()});
    Row& added = verdicts.add(concat(letter, "  ", row.name));
    added.with("ops/byte", intensity).with("% of limit", 100 * verdict.share);
    added.note = verdict.text;
    added.id = id_or_words("", concat(letter, " ", id_or_words(row.id, row.name)));
    ++letter;
  }
  lesson.print(chart(roofs, marks));
  lesson.show(verdicts);
}
