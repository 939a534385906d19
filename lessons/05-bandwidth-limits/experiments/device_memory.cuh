// The bandwidth of device memory: a copy, reading alone, and writing alone.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

// Returns the copy's row.
inline Row device_bandwidth(Lesson& lesson, std::size_t n, double pcie_gbps) {
  Table table{.title = "On the card, in bytes to each buffer",
              .size = concat(n * sizeof(Word)),
              .id = "device-memory"};
  table.add("memcpy", measure_memcpy(2 * n * sizeof(Word), lesson.settings()));
  const DeviceArray<Word> words(n);
  fill(words.span(), Pattern{});
  table.add("read only", measure_reading(words.span(), 1, lesson.settings()));
  table.add("write only", measure_writing(words.span(), lesson.settings()));
  lesson.show(table);

  const Row& copy = table["memcpy"];
  const double percent = 100 * copy.gbps() / lesson.device().peak_gbps;
  lesson.claim({
      .text = "The card's own memory is several times as fast as the link.",
      .held = copy.gbps() > 3 * pcie_gbps,
      .evidence = concat(three_digits(copy.gbps()), " GB/s against ", three_digits(pcie_gbps)),
      .otherwise = "The size is small, or this GPU shares the host's memory.",
      .id = "device-memory-is-faster",
  });
  lesson.claim({
      .text = "A copy comes near the peak only when its reads and its writes are both counted.",
      .held = percent > 70 && percent <= 100,
      .evidence = concat(fixed(percent, 1), "% counted twice, ", fixed(percent / 2, 1), "% once"),
      .otherwise = "The size is small or fits in the L2, or the peak is unknown.",
      .id = "count-read-and-write",
  });
  return copy;
}
