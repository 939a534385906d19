// The fixed cost of a transfer, and the size from which it stops mattering.
#pragma once

#include "stopwatch.cuh"
#include "support/curves.hpp"
#include "support/workload.cuh"

using namespace stopwatch;

// Measures 4 bytes, 16, 64 and so on up to `most`, and reports the curve's two landmarks.
inline void sweep(Lesson& lesson, const std::string& title, const std::string& id, std::size_t most,
                  const std::function<Measurement(std::size_t bytes)>& measure_size) {
  Table table{.title = title, .id = id};
  Curve curve;
  for (std::size_t bytes = sizeof(Word); bytes <= most; bytes *= 4) {
    const Row& row = table.add(bytes_text(bytes), measure_size(bytes));
    curve.push_back({static_cast<double>(bytes), row.gbps()});
  }
  lesson.show(table);

  const double fixed_us = table.rows.front().time.median_us;
  lesson.say(concat("Fixed cost: ", time_text(fixed_us), ". Half of the best rate is reached at ",
                    size_text(half_rate_bytes(curve)), "."));
  lesson.claim({
      .text = title + ": 256 times the bytes can take less than twice the time.",
      .held = table.speedup("4 bytes", "1 KiB") < 2,
      .evidence = table.versus("4 bytes", "1 KiB"),
      .otherwise = "Something else was using the machine.",
      .id = id + "-fixed-cost",
  });
}

inline void sweep_sizes(Lesson& lesson) {
  const std::size_t most = std::min(std::size_t{1} << 30, free_device_bytes() / 3);
  sweep(lesson, "Copies on the card", "device-copies", most,
        [&](std::size_t bytes) { return measure_memcpy(2 * bytes, lesson.settings()); });

  const PinnedArray<Word> host(most / sizeof(Word));
  const DeviceArray<Word> device(host.size());
  fill_on_host(host.span());
  sweep(lesson, "Pinned uploads", "pinned-uploads", most, [&](std::size_t bytes) {
    const std::size_t n = bytes / sizeof(Word);
    return measure_transfers({{host.span().first(n), device.span().first(n)}}, lesson.settings());
  });
}
