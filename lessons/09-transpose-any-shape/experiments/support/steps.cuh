// The lesson's steps, one idea each, and what their indices predict.
#pragma once

#include <cmath>

#include "../../kernels/1_plain_tiles.cuh"
#include "../../kernels/2_whole_sectors.cuh"
#include "../../kernels/6_tuned.cuh"
#include "stopwatch.cuh"

using stopwatch::Shape;

struct Step {
  std::string name;
  void (*launch)(const any_shape::Job& job);

  void operator()(const float* in, float* out, Shape shape) const {
    launch({in, out, shape.rows, shape.cols});
  }
};

inline void launch_tuned(const any_shape::Job& job) {
  CUDA_CHECK(any_shape::transpose(job.in, job.out, job.rows, job.cols, job.stream));
}

inline const Step plain_tiles = {"plain tiles", any_shape::launch_plain_tiles};
inline const Step whole_sectors = {"whole sectors", any_shape::launch_whole_sectors};
inline const Step across = {"across", any_shape::launch_across};
inline const Step tuned = {"tuned", launch_tuned};

// The lesson times, and its check tests, every step in this list. Add your own.
inline const std::vector<Step> steps = {plain_tiles, whole_sectors, across, tuned};

inline std::string kernel_name(Shape shape) {
  const std::vector<std::string> names = {"a copy", "tall", "wide", "half tiles", "tiles"};
  return names.at(static_cast<std::size_t>(any_shape::kernel_for(shape.rows, shape.cols)));
}

// The sectors that the stores of plain tiles touch, for each that the output has. A warp stores 32
// floats of an output row, and the rows' starts repeat, within a sector, every eight rows.
inline double stores_per_sector(Shape shape) {
  using any_shape::sector, stopwatch::warp_lanes;
  const auto touched = [](std::size_t start, std::size_t length) {
    return length == 0 ? 0 : (start % sector + length + sector - 1) / sector;
  };
  std::size_t sectors = 0;
  for (std::size_t col = 0; col < std::min<std::size_t>(shape.cols, sector); ++col) {
    const std::size_t start = col * shape.rows, alike = (shape.cols - col + sector - 1) / sector;
    sectors += alike * (shape.rows / warp_lanes * touched(start, warp_lanes) +
                        touched(start, shape.rows % warp_lanes));
  }
  return static_cast<double>(sectors) / static_cast<double>(touched(0, shape.count()));
}

// The share of the plain tiles' area that lies inside the matrix.
inline double percent_filled(Shape shape) {
  const auto covered = [](std::size_t length) {
    return 64 * std::ceil(static_cast<double>(length) / 64);
  };
  return 100 * static_cast<double>(shape.count()) / covered(shape.rows) / covered(shape.cols);
}
