// The shape of a matrix, and the grid that covers it.
#pragma once

#include "stopwatch/core/errors.cuh"

namespace stopwatch {

struct Shape {
  std::size_t rows = 1;
  std::size_t cols = 1;
  [[nodiscard]] std::size_t count() const { return rows * cols; }
  [[nodiscard]] std::string text() const { return concat(rows, "x", cols); }
};

// Returns the size of a one-dimensional grid that has one block per square tile of the matrix.
inline unsigned tiles_for(std::size_t rows, std::size_t cols, std::size_t side) {
  return blocks_for(std::size_t{blocks_for(rows, side)} * blocks_for(cols, side), 1);
}

}  // namespace stopwatch
