// The lesson's optimization steps, and the predictions for the first step.
#pragma once

#include <cmath>

#include "../kernels/1_plain_tiles.cuh"
#include "../kernels/2_whole_sectors.cuh"
#include "../kernels/6_tuned.cuh"
#include "stopwatch.cuh"

using stopwatch::Shape;

struct Step {
  std::string name;
  void (*launch)(const any_shape::Job& job);
  std::string id{};  // The row's id in result files. If it is empty, it is made from the name.

  void operator()(const float* in, float* out, Shape shape) const {
    launch({in, out, shape.rows, shape.cols});
  }
};

inline void launch_tuned(const any_shape::Job& job) {
  CUDA_CHECK(any_shape::transpose(job.in, job.out, job.rows, job.cols, job.stream));
}

inline const Step plain_tiles = {"plain tiles", any_shape::launch_plain_tiles};
inline const Step aligned_stores = {"aligned stores", any_shape::launch_aligned_stores,
                                    "whole-sectors"};
inline const Step reordered_blocks = {"reordered blocks", any_shape::launch_reordered_blocks,
                                      "across"};
inline const Step tuned = {"tuned", launch_tuned};

// The experiments time every step in this list. You can add your own.
inline const std::vector<Step> steps = {plain_tiles, aligned_stores, reordered_blocks, tuned};

inline std::string kernel_name(Shape shape) {
  const std::vector<std::string> names = {
      "copy", "tall", "wide", "128x64 tiles", "32x64 tiles", "64x64 tiles", "256x32 tiles"};
  return names.at(static_cast<std::size_t>(any_shape::kernel_for(shape.rows, shape.cols)));
}

// The percentage of the area of the plain tiles that is inside the matrix.
inline double percent_used(Shape shape) {
  const auto covered = [](std::size_t length) {
    return 64 * std::ceil(static_cast<double>(length) / 64);
  };
  return 100 * static_cast<double>(shape.count()) / covered(shape.rows) / covered(shape.cols);
}
