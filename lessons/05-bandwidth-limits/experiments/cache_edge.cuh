// Finds the size at which a buffer no longer fits in the L2 cache.
#pragma once

#include "stopwatch.cuh"
#include "support/curves.hpp"
#include "support/workload.cuh"

using namespace stopwatch;

// One pass over a few MiB is over so soon that the fixed cost hides the cache. So each launch
// passes over its buffer again and again, until it has read 32 times the L2's size.
inline void find_cache_edge(Lesson& lesson) {
  const std::size_t l2_bytes = lesson.device().l2_bytes;
  const DeviceArray<Word> words(8 * l2_bytes / sizeof(Word));
  fill(words.span(), Pattern{});
  Settings warm = lesson.settings();
  warm.cache = Cache::warm;

  Table table{.title = "Reading one buffer over and over", .id = "cache-edge"};
  Curve curve;
  for (const unsigned eighths : {1, 2, 4, 5, 6, 7, 8, 32, 64}) {
    const auto part = words.span().first(l2_bytes / 8 * eighths / sizeof(Word));
    Row& row = table.add(bytes_text(part.size_bytes()), measure_reading(part, 256 / eighths, warm));
    row.id = "buffer";  // Its size follows the GPU.
    curve.push_back({static_cast<double>(part.size_bytes()), row.gbps()});
  }
  lesson.show(table);

  const std::optional<double> edge = edge_bytes(curve);
  const auto l2 = static_cast<double>(l2_bytes);
  lesson.claim({
      .text = "Reading slows down where the buffer outgrows the L2.",
      .held = edge && *edge >= l2 / 4 && *edge <= 1.5 * l2,
      .evidence =
          concat("from ", three_digits(best_gbps(curve)), " to ", three_digits(curve.back().gbps),
                 " GB/s, after ", size_text(edge), "; the L2 has ", bytes_text(l2_bytes)),
      .otherwise = "This card's L2 is little faster than its memory.",
      .id = "l2-edge",
  });
}
