// Predicts the sectors that each kernel accesses. tests/emulated_accesses.cu tests the predictions.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

struct Sectors {
  int loaded, stored;
};

// The sectors of one warp's load and store. Each thread accesses `width` elements at once, and
// neighboring threads start `stride` elements apart.
inline Sectors sectors_for(std::size_t stride, std::size_t width) {
  std::vector<std::size_t> elements;
  for (std::size_t lane = 0; lane < warp_lanes; ++lane) {
    for (std::size_t k = 0; k < width; ++k) elements.push_back(lane * stride + k);
  }
  return {sectors_touched(elements, sizeof(std::int8_t)), sectors_touched(elements, sizeof(float))};
}

inline void predict_sectors(Lesson& lesson) {
  Table table{.title = "Predicted 32-byte sectors per load and per store of one warp",
              .id = "predicted-sectors"};
  const auto predict = [&](const char* name, const char* id, std::size_t stride,
                           std::size_t width) {
    const auto [loaded, stored] = sectors_for(stride, width);
    const auto wanted = static_cast<double>(work_of(warp_lanes * width).bytes());
    table.add(name)
        .with("load", loaded)
        .with("store", stored)
        .with("bytes used, %", 100 * wanted / (32 * (loaded + stored)))
        .id = id;
  };
  predict("1 per thread, or interleaved", "one-a-thread-or-interleaved", 1, 1);
  predict("16 consecutive", "16-in-a-row", 16, 1);
  predict("128 consecutive", "128-in-a-row", 128, 1);
  predict("vectorized", "wide", 4, 4);
  lesson.show(table);
}
