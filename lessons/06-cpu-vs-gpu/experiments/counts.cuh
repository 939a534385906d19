// The operations and the bytes of each job.
#pragma once

#include "stopwatch.cuh"
#include "support/jobs.cuh"

using namespace stopwatch;

inline void count(Lesson& lesson, const std::vector<Job>& jobs) {
  Table table{.title = "Operations and bytes of each job",
              .size = jobs.front().shape.text(),
              .id = "counts"};
  for (const Job& job : jobs) {
    table.add(job.name)
        .with("operations", job.operations())
        .with("threads", job.shape.count())
        .with("per thread", job.operations_per_thread)
        .with("H2D bytes", job.h2d_bytes())
        .with("D2H bytes", job.d2h_bytes())
        .with("operations per byte", job.operations_per_byte());
  }
  lesson.show(table);
}
