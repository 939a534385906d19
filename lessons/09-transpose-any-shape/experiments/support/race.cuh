// The five shapes, and a comparison of some steps on one shape.
#pragma once

#include "steps.cuh"
#include "stopwatch.cuh"
#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"

using namespace stopwatch;

using namespace stopwatch::transposing;

constexpr Shape square{8192, 8192}, odd{8191, 8193}, long_strips{120'001, 515};
constexpr Shape few_cols{16'777'259, 3}, few_rows{3, 16'777'259};

inline Table race(const Lesson& lesson, const std::string& title, const std::string& id,
                  Shape shape, const std::vector<Step>& racers) {
  Table table{.title = title, .size = shape.text(), .id = id};
  table.add("memcpy", measure_memcpy(work_of(shape).bytes(), lesson.settings()));
  const Workload workload(shape);
  table.add("cublas", workload.measure(CublasTranspose(), lesson.settings()));
  for (const Step& step : racers) table.add(step.name, workload.measure(step, lesson.settings()));
  return table;
}

inline void judge_tuned(Lesson& lesson, const std::vector<Table>& tables) {
  const Table& worst =
      *std::min_element(tables.begin(), tables.end(), [](const Table& a, const Table& b) {
        return a.speedup("tuned", "memcpy") < b.speedup("tuned", "memcpy");
      });
  lesson.claim(worst.goal("tuned", 90, "memcpy"));
}
