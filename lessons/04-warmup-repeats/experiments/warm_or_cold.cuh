// A warm cache against a cold one, and two ways to flush it.
#pragma once

#include "stopwatch.cuh"
#include "support/readings.cuh"

using namespace stopwatch;

inline void warm_or_cold(Lesson& lesson) {
  const std::size_t small = small_size(lesson);
  std::vector<std::size_t> sizes = {small / 4, small,     2 * small,
                                    4 * small, 8 * small, large_size()};
  if (const auto size = lesson.options().size) sizes = {*size};
  const Evictor evict(lesson.device().l2_bytes);

  Table table{.title = "By what is in the cache at the start", .id = "warm-or-cold"};
  for (const std::size_t n : sizes) {
    const Workload job(n);
    const Launch launch = [&] { job.launch(); };
    job.verify(launch);
    const std::string size = bytes_text(job.in.bytes());
    const auto add = [&](const std::string& state, Cache cache, const Launch& prepare) {
      Measurement result{.time = readings(lesson, launch, prepare),
                         .work = job.work(),
                         .cache = cache,
                         .correct = true};
      result.warnings = warnings_for(result, lesson.device(), {});
      table.add(size + state, result).id = id_or_words("", state);  // Sizes follow the GPU.
    };
    table.size = concat(n);
    add(", as left", Cache::warm, [] {});
    add(", after a read", Cache::cold, [&] { evict.by_reading(); });
    add(", after memset", Cache::cold, [&] { evict.by_memset(); });

    const double warm_gain = table.speedup(size + ", as left", size + ", after a read");
    if (n == small) {
      lesson.claim({
          .text = "Data that fits in the L2 is faster warm than cold.",
          .held = warm_gain > 1.1,
          .evidence = table.versus(size + ", as left", size + ", after a read"),
          .otherwise = "The event floor hides so small a cache, or the data was not evicted.",
          .id = "warm-is-faster",
      });
    } else if (n == 4 * small) {
      lesson.claim({
          .text = "Evicting with memset bills the kernel for writing the memset's bytes back.",
          .held = table.speedup(size + ", after a read", size + ", after memset") > 1.05,
          .evidence = table.versus(size + ", after memset", size + ", after a read"),
          .otherwise = "This card writes back early, or its cache is too small to matter.",
          .id = "memset-flush-costs",
      });
    } else if (n >= 16 * small) {
      lesson.claim({
          .text = "Far above the L2's size, warm and cold agree within 10%.",
          .held = std::abs(warm_gain - 1) < 0.1,
          .evidence = table.versus(size + ", as left", size + ", after a read"),
          .otherwise = "Another program shares the card.",
          .id = "large-sizes-agree",
      });
    }
  }
  lesson.show(table);
}
