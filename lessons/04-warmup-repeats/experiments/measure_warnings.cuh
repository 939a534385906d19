// stopwatch::measure on one correct measurement and four mistakes.
#pragma once

#include <algorithm>

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void leave_it_to_measure(Lesson& lesson) {
  const Settings cold = lesson.settings();
  const Settings debug{.repeats = cold.repeats, .debug_build = debug_fold_has_g()};
  Table table{.title = "stopwatch::measure, on one honest case and four traps",
              .id = "measure-traps"};

  const Workload job(large_size());
  table.size = concat(job.n);
  // listing: honest
  table.add("honest", measure([&] { job.launch(); }, job.work(), cold, job.check()));
  // end of listing
  table.add("sum never stored", measure([&] { job.launch_without_store(); }, job.work(), cold));
  table.add("with -G", measure([&] { job.launch_debug(); }, job.work(), debug, job.check()));

  constexpr unsigned passes = 100;
  const Workload tiny(small_size(lesson) / 4);
  const Launch repeat = [&] { launch_fold(tiny.in.data(), tiny.sums.data(), tiny.n, passes); };
  const Work repeated{.bytes_read = passes * tiny.in.bytes(),
                      .bytes_written = passes * tiny.sums.bytes(),
                      .footprint = tiny.work().bytes()};
  table.size = concat(tiny.n);
  table.add("100 passes", measure(repeat, repeated, cold, tiny.check()));

  const DeviceArray<unsigned> out(small_size(lesson));
  const Launch small_fill = [&] {
    set_all<<<blocks_over(out.size()), block_threads>>>(out.data(), out.size(), 7);
  };
  table.size = concat(out.size());
  table.add("a small fill", measure(small_fill, {.bytes_written = out.bytes()}, cold,
                                    matches(out.span(), Constant{7})));
  lesson.show(table);

  const auto warns = [&](const std::string& name, const std::string& warning) {
    return std::ranges::count(table[name].warnings, warning) == 1;
  };
  const int caught =
      warns("sum never stored", warning::above_peak) + warns("with -G", warning::debug_build) +
      warns("100 passes", warning::fits_in_cache) + warns("a small fill", warning::fits_in_cache);
  lesson.claim({
      .text = "stopwatch::measure warns of each trap.",
      .held = caught == 4,
      .evidence = concat(caught, " of 4 carry their warning"),
      .otherwise = "This is a debug build, or the card's peak is unknown.",
      .id = "measure-warns",
  });
}
