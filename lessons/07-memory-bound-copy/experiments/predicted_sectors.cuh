// The sectors that each access pattern should touch. tests/emulated_accesses.cu counts them.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

struct Sectors {
  int loaded, stored;
};

// For one warp, if each thread takes `width` elements at once, `gap` elements after its neighbor.
inline Sectors sectors_for(std::size_t gap, std::size_t width) {
  std::vector<std::size_t> elements;
  for (std::size_t lane = 0; lane < warp_lanes; ++lane) {
    for (std::size_t k = 0; k < width; ++k) elements.push_back(lane * gap + k);
  }
  return {sectors_touched(elements, sizeof(std::int8_t)), sectors_touched(elements, sizeof(float))};
}

inline void predict_sectors(Lesson& lesson) {
  Table table{.title = "Predicted 32-byte sectors for one warp's load and store",
              .id = "predicted-sectors"};
  const auto predict = [&](const std::string& name, std::size_t gap, std::size_t width) {
    const auto [loaded, stored] = sectors_for(gap, width);
    const auto wanted = static_cast<double>(work_of(warp_lanes * width).bytes());
    table.add(name)
        .with("load", loaded)
        .with("store", stored)
        .with("bytes used, %", 100 * wanted / (32 * (loaded + stored)));
  };
  predict("one a thread, or interleaved", 1, 1);
  predict("16 in a row", 16, 1);
  predict("128 in a row", 128, 1);
  predict("wide", 4, 4);
  lesson.show(table);
}
