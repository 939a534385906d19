// Four ways to get a wrong time, or a wrong verdict, for a matrix multiplication.
#pragma once

#include "../kernels/11_tuned.cuh"
#include "stopwatch/course/conditions.hpp"
#include "workload.cuh"

inline void compare_data_and_duration(Lesson& lesson, Sides sides) {
  Table table{.title = "tuned, on different data and for different durations",
              .size = sides.text(),
              .id = "data-and-duration",
              .bars = Table::Bars::gflops};
  const Workload zeros(sides, 0), random(sides);
  // Two seconds include a whole cycle of the clock frequency at the power limit (lesson 04).
  const Settings rested{.cache = Cache::warm, .repeats = lesson.repeats(5)};
  const Settings sustained{.cache = Cache::warm, .sustained_seconds = 2};
  table.add("random, rested", random.measure(launch_tuned, rested));
  table.add("zeros, sustained", zeros.measure(launch_tuned, sustained));
  table.add("random, sustained", random.measure(launch_tuned, sustained));
  for (Row& row : table.rows) row.with("MHz", std::round(row.clock_mhz));
  lesson.show(table);

  const auto claim_faster = [&](const std::string& row, const char* id, const char* text) {
    lesson.claim(
        {.text = text,
         .held = table.speedup(row, "random, sustained") > 1.03,
         .evidence = table.versus(row, "random, sustained"),
         .id = id,
         .unless = reason::below_power_limit(table["random, sustained"], table["random, rested"])});
  };
  claim_faster("zeros, sustained", "zeros-are-faster", "Zeros run faster than random data.");
  claim_faster("random, rested", "sustained-is-slower", "A short run is faster than a long one.");
}

// The largest error in the first row of C, against fp64, for the inputs of compare_tf32.
inline double largest_error(const DeviceArray<float>& c, Sides sides) {
  const std::vector<float> found = c.to_host();
  double largest = 0;
  for (std::size_t col = 0; col < sides.n; ++col) {
    double sum = 0;
    for (std::size_t k = 0; k < sides.k; ++k) {
      sum += double{Random<float>{1}(k)} * Random<float>{2}(col * sides.k + k);
    }
    largest = std::max(largest, std::abs(found[col] - sum));
  }
  return largest;
}

inline void compare_tf32(Lesson& lesson, Sides sides) {
  Table table{.title = "cuBLAS on the same fp32 matrices",
              .size = sides.text(),
              .id = "tf32",
              .bars = Table::Bars::gflops};
  const DeviceArray<float> a(sides.m * sides.k), b(sides.n * sides.k), c(sides.m * sides.n);
  fill(a.span(), Random<float>{1});
  fill(b.span(), Random<float>{2});
  const auto add = [&](const char* name, cublasComputeType_t sums) {
    const auto launch = [&] { cublas_matmul(a.data(), b.data(), c.data(), sides, sums); };
    Row& row = table.add(
        name, measure(launch, {.operations = sides.work().operations}, lesson.settings()));
    const double error = largest_error(c, sides);
    row.with("error x 1000", 1000 * error);
    return error;
  };
  const double fp32_error = add("fp32", CUBLAS_COMPUTE_32F);
  const double tf32_error = add("TF32", CUBLAS_COMPUTE_32F_FAST_TF32);
  lesson.show(table);
  lesson.claim({
      .text = "TF32 is faster than fp32, but it is not the same work: its error is much larger.",
      .held = table.speedup("TF32", "fp32") > 1.05 && tf32_error > 10 * fp32_error,
      .evidence = concat(table.versus("TF32", "fp32"), ", with ",
                         three_digits(tf32_error / fp32_error), " times the error"),
      .id = "tf32-is-other-work",
      .unless = reason::when(device_attribute(cudaDevAttrComputeCapabilityMajor) < 8,
                             "TF32 needs compute capability 8.0."),
  });
}

inline void compare_tolerances(Lesson& lesson, Sides sides) {
  Workload workload(sides);
  Table table{
      .title = "Elements that a tolerance rejects", .size = sides.text(), .id = "tolerances"};
  const auto add = [&](const char* name) {
    launch_tuned(workload.job());
    const Rejected relative = workload.rejected_by({.relative = 0.01});
    const Rejected ours = workload.rejected_by(matmul_tolerance(sides.k));
    table.add(name)
        .with("1% of the element", static_cast<double>(relative.count))
        .with("matmul_tolerance", static_cast<double>(ours.count));
    return std::pair(relative.count, ours.count);
  };
  const auto [correct_by_relative, correct_by_ours] = add("a correct result");
  workload.drop_from_k(1);
  const auto wrong_by_ours = add("without the last term of each sum").second;
  lesson.show(table);
  lesson.claim({
      .text = "A relative tolerance alone rejects a correct result, because some sums are near 0.",
      .held = correct_by_relative > 0,
      .evidence = concat(correct_by_relative, " elements"),
      .id = "relative-is-too-strict",
  });
  lesson.claim({
      .text =
          "matmul_tolerance accepts a correct result, and rejects one that lacks a single term.",
      .held = correct_by_ours == 0 && wrong_by_ours > 0,
      .evidence = concat("it rejects ", correct_by_ours, " and ", wrong_by_ours, " elements"),
      .id = "tolerance-finds-missing-k",
  });
}
