// Tests lesson 07's speed goals. Each goal is a ratio of two times from the same run.
#include "support/variants.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

// The goal applies to the slowest pair of offsets.
void shift_the_pointers(Lesson& lesson, std::size_t n) {
  Table table{
      .title = "An odd length, and shifted pointers", .size = concat(n), .id = "shifted-pointers"};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  std::string slowest = "in + 0, out + 0";
  for (const auto& [in, out] : std::vector<std::pair<int, int>>{{0, 0},
                                                                {1, 0},
                                                                {2, 0},
                                                                {3, 0},
                                                                {4, 0},
                                                                {77, 0},
                                                                {0, 1},
                                                                {0, 2},
                                                                {0, 4},
                                                                {0, 31},
                                                                {5, 1001}}) {
    const std::string name = concat("in + ", in, ", out + ", out);
    table.add(name, Workload(n, in, out).measure(launch_tuned, lesson.settings()));
    if (table.us(name) > table.us(slowest)) slowest = name;
  }
  lesson.show(table);
  Claim goal = table.goal(slowest, 95, "memcpy");
  goal.id = "shifted-against-memcpy";  // A fixed id, because the slowest row varies.
  lesson.claim(goal);
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the comparison of tuned with memcpy and cub")) return;
  const std::size_t n = lesson.options().size.value_or(std::size_t{1} << 28);
  Table table{.title = "Char to float", .size = concat(n), .id = "goal"};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  const Workload workload(n);
  table.add("cub", workload.measure(launch_cub, lesson.settings()));
  table.add("tuned", workload.measure(launch_tuned, lesson.settings()));
  lesson.show(table);
  lesson.claim(table.goal("tuned", 98, "memcpy"));
  lesson.claim(table.goal("tuned", 100, "cub"));
  shift_the_pointers(lesson, n | 1);
}

int main(int argc, char** argv) {
  return run({.name = "bench-07",
              .question = "Does the char-to-float kernel reach its speed goals?",
              .size = "elements to convert",
              .repeats = true},
             argc, argv, bench);
}
