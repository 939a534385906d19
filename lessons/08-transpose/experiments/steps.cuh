// The predicted cost and the measured bandwidth of each step of kernels/.
#pragma once

#include "stopwatch.cuh"
#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"
#include "support/variants.cuh"

using namespace stopwatch;

using namespace stopwatch::transposing;

inline void add_prediction(Row& row, const Variant& variant, Shape shape) {
  const Prediction cost = predict(variant, shape);
  row.with("load", cost.load_sectors)
      .with("store", cost.store_sectors)
      .with("conflict", cost.conflict_degree);
}

inline Table predict_only(Shape shape) {
  Table table{.title = "Predicted costs", .size = shape.text(), .id = "predictions"};
  for (const Variant& variant : variants) add_prediction(table.add(variant.name), variant, shape);
  return table;
}

inline Table predict_and_measure(const Lesson& lesson, Shape shape) {
  Table table{.title = "Predicted costs and measured rates", .size = shape.text(), .id = "steps"};
  table.add("memcpy", measure_memcpy(work_of(shape).bytes(), lesson.settings()));
  const Workload workload(shape);
  for (const Variant& variant : variants) {
    Row& row =
        table.add(variant.name, workload.measure(variant, lesson.settings(), variant.transposes));
    add_prediction(row, variant, shape);
  }
  table.add("cublas", workload.measure(CublasTranspose(), lesson.settings()));
  return table;
}

inline void judge_predictions(Lesson& lesson, Shape shape) {
  const Prediction naive = predict(variant_named("naive"), shape);
  const Prediction coalesced = predict(variant_named("coalesced"), shape);
  const Prediction padded = predict(variant_named("padded"), shape);
  lesson.claim({
      .text = "By the indices, a shared tile saves sectors, and padding ends its conflicts.",
      .held = coalesced.store_sectors < naive.store_sectors &&
              padded.conflict_degree < coalesced.conflict_degree && padded.conflict_degree == 1,
      .evidence =
          concat("sectors a store fall from ", fixed(naive.store_sectors, 1), " to ",
                 fixed(coalesced.store_sectors, 1), ", and the conflict degree from ",
                 fixed(coalesced.conflict_degree, 1), " to ", fixed(padded.conflict_degree, 1)),
      .otherwise = "The matrix is too thin to fill a warp, or the padding is an even number.",
      .id = "indices-predict-gains",
  });
}

inline void judge_rates(Lesson& lesson, const Table& table) {
  const std::string small_or_thin = "The matrix is small, or so thin that most of a tile is idle.";
  lesson.claim({
      .text = "Writing down a column costs more than half of a copy's speed.",
      .held = table.speedup("copy", "naive") > 2,
      .evidence = table.versus("naive", "copy"),
      .otherwise = small_or_thin,
      .id = "naive-is-slow",
  });
  lesson.claim({
      .text = "A detour through shared memory is faster than the direct way.",
      .held = table.speedup("coalesced", "naive") > 1.2,
      .evidence = table.versus("coalesced", "naive"),
      .otherwise = small_or_thin + " Or this is a debug build.",
      .id = "shared-memory-gains",
  });
  lesson.claim({
      .text = "Where memory is fast enough to show the conflicts, padding makes it faster again.",
      .held = table.speedup("padded", "coalesced") > 1.05,
      .evidence = table.versus("padded", "coalesced"),
      .otherwise = "Memory is the limit here, and hides the conflicts.",
      .id = "padding-gains",
  });
  lesson.claim({
      .text = "A transpose can reach 90% of a plain copy.",
      .held = table.speedup("tuned", "memcpy") > 0.9,
      .evidence = table.versus("tuned", "memcpy") + "; " + table.versus("tuned", "cublas"),
      .otherwise = small_or_thin + " Or its rows do not start on sectors.",
      .id = "tuned-nears-copy",
  });
}

inline void compare_steps(Lesson& lesson, Shape shape) {
  const bool measured = lesson.gpu_for("the rate of each kernel, beside memcpy and cublas");
  const Table table = measured ? predict_and_measure(lesson, shape) : predict_only(shape);
  lesson.show(table);
  lesson.say(
      "load and store: the 32-byte sectors that one warp's request touches; 4 is the least for 32 "
      "floats. conflict: the turns that a warp needs to read a column of the shared tile; 1 is "
      "none.");
  judge_predictions(lesson, shape);
  if (measured) judge_rates(lesson, table);
}
