// Lesson 12's sweep, and tests that a Study finds the bottleneck of each slow kernel.
#include "bottlenecks.cuh"
#include "stopwatch/course/goals.hpp"
#include "stopwatch/timing/cupti_tracer.hpp"

using namespace stopwatch;

Table block_sweep(Lesson& lesson, const std::vector<std::size_t>& sizes) {
  // listing: sweep
  SweepStudy sweep(
      lesson,
      {.title = "Block sizes", .rows = "elements", .row_values = sizes, .columns = "threads"});
  return sweep.time([](SweepStudy::Row& row, std::size_t n) {
    const std::vector<float> values = random_values<float>(n, 1);
    const float* in = row.input(values);
    float* out = row.output("out", doubled(values));
    const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n};
    row.time({.work = work}, {32, 128, 256, 512, 1024, 2048},
             [&](unsigned threads) { twice<<<blocks_for(n, threads), threads>>>(in, out, n); });
  });
  // end of listing
}

void expect_causes(Lesson& lesson) {
  const int shared_bytes =
      std::min(100 << 10, device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  CUDA_CHECK(
      cudaFuncSetAttribute(twice, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const Table table = five_bottlenecks(lesson, usual_count(lesson, 8), shared_bytes);
  const std::string no_cupti = CuptiTracer().problem();
  const std::pair<std::string, std::string> expected[] = {{"fast", "none"},
                                                          {"32 blocks", "small-grid"},
                                                          {"shared memory", "shared-memory"},
                                                          {"local array", "local-memory"},
                                                          {"uncoalesced", "none"},
                                                          {"atomics", "none"}};
  for (const auto& [name, cause] : expected) {
    std::string found;
    for (const SlowCause& one : table[name].causes) found += (found.empty() ? "" : ", ") + one.id;
    if (found.empty()) found = "none";
    claim_goal(lesson,
               {.text = concat("The cause that the Study names for '", name, "' is: ", cause, "."),
                .held = found == cause && table[name].correct == true,
                .evidence = concat("it named: ", found, ". ", table.versus(name, "memcpy")),
                .id = "cause-of-" + id_or_words("", name),
                .unless = reason::when(!no_cupti.empty(),
                                       "CUPTI cannot trace, because " + no_cupti + ".")});
  }
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the sweep, and the bottleneck of each slow kernel")) return;
  if (const auto size = lesson.options().size) require_device_memory(16 * *size);
  block_sweep(lesson, {1 << 16, 1 << 19, 1 << 22, 1 << 25});
  expect_causes(lesson);
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-12",
                    .question = "Does a Study find the bottleneck of each kernel?",
                    .size = "elements"},
                   argc, argv, bench);
}
