// Two kernels that pass over their data once, far to the left of the ridge.
#pragma once

#include "intensities.cuh"
#include "stopwatch.cuh"

using namespace stopwatch;

struct Sum {
  __host__ __device__ float operator()(std::size_t i) const { return Floats{1}(i) + Floats{2}(i); }
};
struct Converted {
  __host__ __device__ float operator()(std::size_t i) const { return Random<std::int8_t>{}(i); }
};

inline Table time_streaming_kernels(const Settings& settings) {
  const std::size_t n = large_working_set_bytes() / 16;
  Table table{
      .title = "Kernels that pass over their data once", .size = concat(n), .id = "elementwise"};
  const DeviceArray<float> a(n), b(n), out(n);
  const DeviceArray<std::int8_t> chars(n);
  fill(a.span(), Floats{1});
  fill(b.span(), Floats{2});
  fill(chars.span(), Random<std::int8_t>{});
  table.add("add", measure([&] { launch_add(a.data(), b.data(), out.data(), n); }, adding(n),
                           settings, matches(out.span(), Sum{})));
  table.add("char to float", measure([&] { launch_convert(chars.data(), out.data(), n); },
                                     converting(n), settings, matches(out.span(), Converted{})));
  return table;
}

inline double percent_of_roof(const Row& row, const Roofs& roofs) {
  return 100 * row.gflops() / roofs.gflops_at(intensity_of(row.work));
}

inline void judge_add(Lesson& lesson, const Table& table, const Roofs& roofs) {
  const double percent = percent_of_roof(table["add"], roofs);
  lesson.claim({
      .text = "The add uses a sliver of the card's arithmetic, and yet has little left to gain.",
      .held = table["add"].gflops() < roofs.gflops / 20 && percent > 85,
      .evidence = concat(fixed(100 * table["add"].gflops() / roofs.gflops, 1),
                         "% of the arithmetic roof, and ", fixed(percent, 1), "% of its own"),
      .otherwise = "This is a debug build, or something else is using the card.",
      .id = "add-is-memory-bound",
  });
}
