// Each step of the matrix multiplication, against cuBLAS.
#pragma once

#include "stopwatch.cuh"
#include "support/with_cublas.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

inline Table time_products(Shape shape, const Settings& settings) {
  Table table{
      .title = "The matrix product, step by step", .size = shape.text(), .id = "matmul-steps"};
  const Product product(shape);
  for (const Variant& variant : variants)
    table.add(variant.name, product.measure(variant.launch, settings));
  table.add("cublas", product.measure(Cublas(), settings));
  return table;
}

inline void judge_products(Lesson& lesson, const Table& table) {
  bool each_gains = true;
  std::string rates = fixed(table[variants.front().name].gflops(), 0);
  for (std::size_t k = 1; k < variants.size(); ++k) {
    each_gains = each_gains && table.speedup(variants[k].name, variants[k - 1].name) > 1.02;
    rates += ", " + fixed(table[variants[k].name].gflops(), 0);
  }
  lesson.claim({
      .text = "Each step of the product does the same operations faster than the one before.",
      .held = each_gains,
      .evidence = rates + " GFLOP/s; " + table.versus("tuned", "cublas"),
      .otherwise = "The matrix is too thin to fill a tile, or too small to fill the card.",
      .id = "each-step-gains",
  });
}
