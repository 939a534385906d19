// The bandwidth between host and device, with pageable and with pinned memory.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

// HostArray is std::vector for pageable memory, and PinnedArray for pinned.
template <class HostArray>
void add_transfers(Table& table, const std::string& memory, std::size_t n,
                   const Settings& settings) {
  const DeviceArray<Word> device_in(n), device_out(n);
  HostArray host_in(n), host_out(n);
  const Transfer up{{host_out.data(), n}, device_in.span(), cudaMemcpyHostToDevice};
  const Transfer down{device_out.span(), {host_in.data(), n}, cudaMemcpyDeviceToHost};
  fill_on_host(up.from);
  fill(down.from, Pattern{});
  table.add("up, " + memory, measure_transfers({up}, settings));
  table.add("down, " + memory, measure_transfers({down}, settings));
  table.add("both, " + memory, measure_transfers({up, down}, settings));
}

// Returns the better of the two directions' rates.
inline double host_device_transfers(Lesson& lesson, std::size_t n) {
  require_host_memory(2 * n * sizeof(Word));
  Table table{.title = "Over the link, in bytes each way",
              .size = concat(n * sizeof(Word)),
              .id = "transfers"};
  add_transfers<std::vector<Word>>(table, "pageable", n, lesson.settings());
  add_transfers<PinnedArray<Word>>(table, "pinned", n, lesson.settings());
  lesson.show(table);

  const double one_way = std::max(table["up, pinned"].gbps(), table["down, pinned"].gbps());
  lesson.claim({
      .text = "Pinned memory crosses the link faster than pageable memory.",
      .held = table.speedup("up, pinned", "up, pageable") > 1.1,
      .evidence = table.versus("up, pinned", "up, pageable"),
      .otherwise = "The size is small, or the host copies its memory faster than the link can go.",
      .id = "pinned-is-faster",
  });
  lesson.claim({
      .text = "The link carries a fifth more in both directions at once than in either alone.",
      .held = table["both, pinned"].gbps() > 1.2 * one_way,
      .evidence = concat(three_digits(table["both, pinned"].gbps()), " GB/s in all, against ",
                         three_digits(one_way)),
      .otherwise = "The card has one copy engine, or the host's memory is the limit.",
      .id = "both-directions",
  });
  return one_way;
}
