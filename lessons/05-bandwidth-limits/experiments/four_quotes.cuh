// One measured copy, in the four ways that tools report it.
#pragma once

#include "stopwatch.cuh"
#include "support/units.hpp"

using namespace stopwatch;

inline void quote_four_ways(Lesson& lesson, const Row& copy) {
  Table table{.title = "One " + copy.name + ", as four tools would quote it",
              .size = copy.size,
              .id = "four-quotes"};
  const auto quote = [&](const std::string& name, double gbps) {
    table.add(name).with("in GB/s", gbps).with("in GiB/s", in_gibps(gbps));
  };
  quote("read plus written", copy.gbps());
  quote("the copy's size, once", copy.gbps() / 2);
  lesson.show(table);
}
