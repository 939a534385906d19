// One measured copy, in the four ways that tools report it.
#pragma once

#include "stopwatch.cuh"
#include "support/units.hpp"

using namespace stopwatch;

inline void report_four_ways(Lesson& lesson, const Row& copy) {
  Table table{.title = "One " + copy.name + ", reported in four ways",
              .size = copy.size,
              .id = "four-quotes"};
  const auto add_row = [&](const std::string& name, const std::string& id, double gbps) {
    table.add(name).with("in GB/s", gbps).with("in GiB/s", in_gibps(gbps)).id = id;
  };
  add_row("bytes read + bytes written", "read-plus-written", copy.gbps());
  add_row("bytes copied", "the-copy-s-size-once", copy.gbps() / 2);
  lesson.show(table);
}
