// Lesson 18: how do I use tensor cores, and how do I time them honestly?
#include "../kernels/steps.cuh"
#include "traps.cuh"

constexpr Arithmetic tensor_cores = uses_bf16 ? Arithmetic::bf16 : Arithmetic::fp16;

// For each k, a tile loads one number per row and per column, and does two FLOP per element.
void show_intensities(Lesson& lesson, Sides sides) {
  Table table{.title = "Arithmetic intensity, per byte from global memory", .id = "intensities"};
  const auto add = [&](const char* name, double rows, double cols) {
    table.add(name).with("FLOP per byte", 2 * rows * cols / ((rows + cols) * sizeof(Number)));
  };
  add("step 1", wmma_tile, wmma_tile);
  add("steps 2 to 5", tile, tile);
  add("steps 6 to 8", WideRing::rows, WideRing::cols);
  add("step 9", 2 * WideRing::rows, WideRing::cols);
  add("each input only once", static_cast<double>(sides.m), static_cast<double>(sides.n));
  lesson.show(table);
}

Table time_steps(const Workload& workload, Sides sides, const Settings& settings) {
  Table table{.title = "Tensor core steps",
              .size = sides.text(),
              .id = "tensor-core-steps",
              .bars = Table::Bars::gflops};
  const Limits limits = WorkLimits(sides.work(), tensor_cores, settings).limits();
  const auto add = [&](const Step& step) {
    const std::string reason = step.needs_hopper ? why_no_hopper_steps(workload.job()) : "";
    if (!reason.empty()) {
      table.add(step.name).note = "skipped: " + reason;
      return;
    }
    Row& row = table.add(step.name, workload.measure(step.launch, settings));
    row.with("% of limit", 100 * verdict_for(row.time.median_us, limits).share);
  };
  for (const Step& step : steps) add(step);
  add({"cublas", launch_cublas});
  return table;
}

void test_step_claims(Lesson& lesson, const Table& table, const Matmul& job) {
  lesson.claim({
      .text = "The swizzle makes the same instructions faster, because it removes bank conflicts.",
      .held = table.speedup("swizzle", "mma") > 1.1,
      .evidence = table.versus("swizzle", "mma"),
      .id = "swizzle-gains",
      .unless = reason::first_of(
          {reason::when(std::min({job.m, job.n, job.k}) < 1024, "The matrices are too small."),
           reason::when(!has_aligned_inputs(job), "The unaligned loads take most of the time.")}),
  });
}

// The rule of `tuned` against the truth.
Table time_plans(const Workload& workload, Sides sides, const Settings& settings) {
  Table table{.title = "The plans with the 12 shortest estimates",
              .size = sides.text(),
              .id = "plans",
              .bars = Table::Bars::gflops};
  const auto estimated_us = [&](const Plan& plan) {
    return estimated_ns(plan, workload.job()) / 1e3;
  };
  std::vector<Plan> plans = hopper_plans();
  std::ranges::stable_sort(plans, {}, estimated_us);
  for (const Plan& plan : std::span(plans).first(12)) {
    const auto launch = [&](const Matmul& job) { plan.launch(job); };
    table.add(plan.name(), workload.measure(launch, settings))
        .with("estimated us", estimated_us(plan));
  }
  table.rows.front().note = "chosen";
  return table;
}

void run_experiments(Lesson& lesson) {
  const bool is_large_gpu = lesson.has_gpu() && lesson.device().multiprocessors >= 64;
  const Sides sides = chosen_sides(lesson.options(), is_large_gpu ? 4096 : 2048);
  show_intensities(lesson, sides);
  if (!tensor_cores_for(lesson, "the speed of each step, and the timing traps", sides)) return;
  const Workload workload(sides);
  const Table table = time_steps(workload, sides, lesson.settings());
  lesson.show(table);
  test_step_claims(lesson, table, workload.job());
  if (!lesson.options().shape) {
    compare_data_and_duration(lesson, sides);
    compare_tf32(lesson, sides);
    compare_tolerances(lesson, sides);
  } else if (why_no_hopper_steps(workload.job()).empty()) {
    lesson.show(time_plans(workload, sides, lesson.settings()));
  }
}

int main(int argc, char** argv) {
  return run({.name = "18-tensor-cores",
              .question = "How do I use tensor cores, and how do I time them honestly?",
              .size = "C (M x N) = A (M x K) times the transpose of B (N x K)",
              .size_is_matmul = true,
              .repeats = true},
             argc, argv, run_experiments);
}
