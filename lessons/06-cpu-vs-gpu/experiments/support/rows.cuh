// The rows that the tables of the addition and the multiplication both have.
#pragma once

#include "stopwatch.cuh"
#include "workload.cuh"

using namespace stopwatch;

inline void add_cpu_rows(Table& table, OnHost& host, const Settings& settings) {
  table.add("CPU, one core", host.measure(Cores::one, settings));
  table.add("CPU, all cores", host.measure(Cores::all, settings)).note =
      all_cores() > 1 ? concat(all_cores(), " threads") : "one core, or no OpenMP";
}

// Adds the time of each phase on the GPU, and then the time of the whole round trip.
inline void add_gpu_rows(Table& table, const OnDevice& gpu, const Lesson& lesson) {
  const Settings settings = lesson.settings();
  const auto add_transfer = [&](const std::string& name, const std::string& id, std::uint64_t bytes,
                                const Launch& queue) {
    Row& row = table.add(name, measure(queue, {}, warm(settings)).time);
    row.note = three_digits(row.billions_a_second(bytes)) + " GB/s";
    row.id = id;
  };
  Row& initialization = table.add(
      "initialization", summarise({lesson.device().driver_start_us + lesson.device().context_us}));
  initialization.note = "once per process";
  initialization.id = "start-up";
  add_transfer("H2D transfer", "upload", gpu.host.job.h2d_bytes(), [&] { gpu.copy_to_device(); });
  table.add("kernel", gpu.measure_kernel([&] { gpu.launch(); }, settings));
  add_transfer("D2H transfer", "download", gpu.host.job.d2h_bytes(), [&] { gpu.copy_to_host(); });
  table.add("round trip", gpu.measure_trips({.count = 1}, settings));
}
