// What the indices predict for plain tiles. This needs no GPU.
#pragma once

#include "stopwatch.cuh"
#include "support/steps.cuh"

using namespace stopwatch;

inline void predict(Lesson& lesson, const std::vector<Shape>& shapes) {
  Table table{.title = "What the indices predict for plain tiles, and what tuned uses",
              .id = "predictions"};
  for (const Shape shape : shapes) {
    table.add(shape.text())
        .with("sectors stored, % of the output's", 100 * stores_per_sector(shape))
        .with("tiles filled, %", percent_filled(shape))
        .note = kernel_name(shape);
  }
  lesson.show(table);
}
