// Lesson 07's speed goals, as ratios within one run.
#include "kernels.cuh"
#include "workload.cuh"

using namespace stopwatch;

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("char to float: tuned against memcpy and cub")) return;
  const std::size_t n = lesson.options().size.value_or(std::size_t{1} << 28);
  Table table{.title = "Char to float", .size = concat(n)};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  const Workload workload(n);
  table.add("cub", workload.measure(launch_cub, lesson.settings()));
  table.add("tuned", workload.measure(launch_tuned, lesson.settings()));
  lesson.show(table);
  lesson.claim(table.goal("tuned", 96, "memcpy"));
  lesson.claim(table.goal("tuned", 100, "cub"));
}

int main(int argc, char** argv) {
  return run({.name = "07-memory-bound-copy",
              .question = "Does it reach its speed goals?",
              .size = "elements to convert",
              .repeats = true},
             argc, argv, bench);
}
