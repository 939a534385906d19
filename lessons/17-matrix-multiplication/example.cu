// Lesson 17: a matrix multiplication becomes faster each time that it reuses more of what it loads.
#include <random>

#include "kernels/1_naive.cuh"
#include "kernels/2_shared_tiles.cuh"
#include "kernels/3_register_tiles.cuh"
#include "kernels/4_double_buffering.cuh"
#include "kernels/5_pipeline.cuh"
#include "kernels/6_tile_choice.cuh"
#include "kernels/7_tuned.cuh"
#include "timer.cuh"

using namespace stopwatch;

constexpr std::size_t side = 2048;  // The rows and columns of A, B and C.
constexpr std::size_t period = 61;  // A's rows repeat after this many, so the CPU has little to do.

// Random integers from -8 to 8. Their sums are exact in any order, so no tolerance is needed.
std::vector<float> small_integers(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 17) - 8;
  return values;
}

std::vector<float> multiply_on_cpu(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> c(a.size());
  for (std::size_t row = 0; row < a.size() / side; ++row) {
    for (std::size_t k = 0; k < side; ++k) {
      for (std::size_t col = 0; col < side; ++col)
        c[row * side + col] += a[row * side + k] * b[k * side + col];
    }
  }
  return c;
}

// Fills a whole matrix with copies of these rows.
std::vector<float> repeated(const std::vector<float>& rows) {
  std::vector<float> matrix(side * side);
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = rows[i % rows.size()];
  return matrix;
}

int main() try {
  if (!find_gpu("lessons/17-matrix-multiplication/README.md")) return 0;
  const std::vector<float> rows_of_a = small_integers(period * side, 1);
  const std::vector<float> all_of_b = small_integers(side * side, 2);
  const std::vector<float> expected = repeated(multiply_on_cpu(rows_of_a, all_of_b));
  DeviceBuffer<float> a(repeated(rows_of_a)), b(all_of_b), c(side * side);

  // listing: steps
  const auto time_step = [&](const char* name, auto launch_step) {
    const auto launch = [&] { launch_step(a.data(), b.data(), c.data(), side, side, side); };
    const double us = verify_and_time(name, launch, c, expected).median_us;
    const double flop = 2.0 * side * side * side;  // A multiply-add is 2 FLOP.
    std::printf("%-18s %9.1f us %8.0f GFLOP/s\n", name, us, flop / us / 1e3);
  };
  time_step("naive", launch_naive);
  time_step("shared tiles", launch_shared_tiles);
  time_step("register tiles", launch_register_tiles);
  time_step("double buffering", launch_double_buffering);
  time_step("pipeline", launch_pipeline<LargeTiles>);
  time_step("tile choice", launch_tile_choice);
  time_step("tuned", launch_tuned);
  // end of listing
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
