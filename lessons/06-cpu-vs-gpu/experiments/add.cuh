// A matrix add on the CPU and on the GPU, with the time of each phase.
#pragma once

#include "stopwatch.cuh"
#include "support/rows.cuh"

using namespace stopwatch;

inline void compare_adds(Lesson& lesson, OnHost& host) {
  const Shape shape = host.job.shape;
  Table table{.title = "Add", .size = shape.text(), .id = "add"};
  add_cpu_rows(table, host, lesson.settings());
  if (!lesson.gpu_for("the GPU's add, split into start-up, upload, kernel and download")) {
    return lesson.show(table);
  }
  const OnDevice gpu(host);
  add_gpu_rows(table, gpu, lesson);
  const auto a = row_table(gpu.a.data(), shape);
  const auto b = row_table(gpu.b.data(), shape);
  const auto c = row_table(gpu.c.data(), shape);
  const Launch by_rows = [&] {
    launch_add_rows(a.data(), b.data(), c.data(), shape.rows, shape.cols);
  };
  table.add("kernel, row tables", gpu.measure_kernel(by_rows, lesson.settings()));
  lesson.show(table);

  lesson.claim({
      .text = "Timed from the program's start, the GPU's add is nearly all start-up.",
      .held = table.speedup("round trip", "start-up") > 10,
      .evidence = table.versus("start-up", "round trip"),
      .otherwise = "The matrices are large.",
      .id = "add-is-startup",
  });
  const double transfers_us = table.us("upload") + table.us("download");
  lesson.claim({
      .text = "The add's transfers take far longer than its kernel: the link is the limit.",
      .held = transfers_us > 5 * table.us("kernel"),
      .evidence = concat(time_text(transfers_us), " against ", time_text(table.us("kernel"))),
      .otherwise = "The matrices are tiny, or this GPU shares the host's memory.",
      .id = "transfers-dominate",
  });
}
