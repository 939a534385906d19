// The operations and the bytes of each job.
#pragma once

#include "stopwatch.cuh"
#include "support/jobs.cuh"

using namespace stopwatch;

inline void count(Lesson& lesson, const std::vector<Job>& jobs) {
  Table table{.title = "What each job asks for", .size = jobs.front().shape.text(), .id = "counts"};
  for (const Job& job : jobs) {
    table.add(job.name)
        .with("operations", job.operations())
        .with("threads", job.shape.count())
        .with("a thread", job.operations_per_thread)
        .with("bytes up", job.bytes_up())
        .with("bytes down", job.bytes_down())
        .with("operations a byte", job.operations_per_byte());
  }
  lesson.show(table);
}
