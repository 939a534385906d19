// Calculates from the indices how much work plain tiles waste. This needs no GPU.
#pragma once

#include "stopwatch.cuh"
#include "support/steps.cuh"

using namespace stopwatch;

inline void predict(Lesson& lesson, const std::vector<Shape>& shapes) {
  Table table{.title = "Predictions for plain tiles, and the kernel that tuned chooses",
              .id = "predictions"};
  for (const Shape shape : shapes) {
    table.add(shape.text())
        .with("sectors stored, %", 100 * stores_per_sector(shape))
        .with("tile area used, %", percent_used(shape))
        .note = kernel_name(shape);
  }
  lesson.show(table);
}
