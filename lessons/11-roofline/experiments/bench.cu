// Lesson 11's speed goals: the kernel that measures the two roofs must reach both of them.
#include "stopwatch/course/goals.hpp"
#include "sweep.cuh"

using namespace stopwatch;

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the two roofs")) return;
  const Table sweep = sweep_steps(lesson.settings());
  lesson.show(sweep);
  test_sweep_claims(lesson, sweep);
}

int main(int argc, char** argv) {
  return run_bench(
      {.name = "bench-11", .question = "Does the kernel reach both roofs?", .repeats = true}, argc,
      argv, bench);
}
