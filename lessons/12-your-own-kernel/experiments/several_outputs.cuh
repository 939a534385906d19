// A recipe: any element type, and several outputs.
#pragma once

#include <cmath>

#include "stopwatch.cuh"

using namespace stopwatch;

struct Point {
  short x, y;
};

__global__ void locate(const Point* points, double* distances, std::uint8_t* quadrants,
                       std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double x = points[i].x, y = points[i].y;
  distances[i] = sqrt(x * x + y * y);
  quadrants[i] = (x < 0 ? 1 : 0) + (y < 0 ? 2 : 0);
}

// The input is a struct. The first output has a tolerance, and the second must be exact.
inline Table several_outputs(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 9 * n};
  Study study(
      lesson,
      {.title = "Several outputs", .size = concat(n), .work = work, .id = "several-outputs"});
  std::vector<Point> points(n);
  std::vector<double> distances(n);
  std::vector<std::uint8_t> quadrants(n);
  for (std::size_t i = 0; i < n; ++i) {
    const Point p = points[i] = {Random<short>{1}(i), Random<short>{2}(i)};
    distances[i] = std::hypot(p.x, p.y);
    quadrants[i] = p.y < 0 ? (p.x < 0 ? 3 : 2) : (p.x < 0 ? 1 : 0);
  }
  const Point* in = study.input(points);
  double* how_far = study.output("distances", distances, Tolerance{.relative = 1e-15});
  std::uint8_t* where = study.output("quadrants", quadrants);
  return study.time(
      {{"locate", [&] { locate<<<blocks_for(n, 256), 256>>>(in, how_far, where, n); }}});
}
