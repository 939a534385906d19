// The rows that the add and the multiplication both have.
#pragma once

#include "stopwatch.cuh"
#include "workload.cuh"

using namespace stopwatch;

inline void add_cpu_rows(Table& table, OnHost& host, const Settings& settings) {
  table.add("CPU, one core", host.measure(Cores::one, settings));
  table.add("CPU, all cores", host.measure(Cores::all, settings)).note =
      all_cores() > 1 ? concat(all_cores(), " threads") : "one core, or no OpenMP";
}

// The GPU's time in its parts, and then as a whole.
inline void add_gpu_rows(Table& table, const OnDevice& gpu, const Lesson& lesson) {
  const Settings settings = lesson.settings();
  const auto add_transfer = [&](const std::string& name, std::uint64_t bytes, const Launch& queue) {
    Row& row = table.add(name, measure(queue, {}, warm(settings)).time);
    row.note = three_digits(row.billions_a_second(bytes)) + " GB/s";
  };
  table.add("start-up", summarise({lesson.device().driver_start_us + lesson.device().context_us}))
      .note = "once a process";
  add_transfer("upload", gpu.host.job.bytes_up(), [&] { gpu.upload(); });
  table.add("kernel", gpu.measure_kernel([&] { gpu.launch(); }, settings));
  add_transfer("download", gpu.host.job.bytes_down(), [&] { gpu.download(); });
  table.add("round trip", gpu.measure_trips({.count = 1}, settings));
}
