// Lesson 18's speed goals. Each one compares measurements from the same run.
#include "../kernels/11_tuned.cuh"
#include "stopwatch/course/goals.hpp"
#include "workload.cuh"

// cuBLAS is timed before and after, so that clock throttling favors neither side.
Score score(Lesson& lesson, const std::string& id, Sides sides, const char* name,
            void (*launch)(const Matmul&)) {
  const Workload workload(sides);
  Table table{.title = "Matrix multiplication on tensor cores",
              .size = sides.text(),
              .id = id,
              .bars = Table::Bars::gflops};
  table.add("cublas", workload.measure(launch_cublas, lesson.settings()));
  table.add(name, workload.measure(launch, lesson.settings()));
  table.add("cublas again", workload.measure(launch_cublas, lesson.settings()));
  lesson.options().shape ? lesson.show(table) : lesson.record(table);
  const double both = table.speedup(name, "cublas") * table.speedup(name, "cublas again");
  return {sides.text(), 100 * std::sqrt(both)};
}

void compare_at(Lesson& lesson, const std::string& id, const std::string& words,
                const std::vector<Sides>& sizes) {
  std::vector<Score> scores;
  for (const Sides sides : sizes) {
    if (!lesson.options().shape && !fits_beside_flush(sides.device_bytes())) continue;
    scores.push_back(score(lesson, id, sides, "tuned", launch_tuned));
  }
  if (scores.empty()) return;
  show_scores(lesson, "tuned, in percent of the speed of cublas: " + words, id + "-summary",
              scores);
  claim_goal(lesson,
             each_reaches(id + "-each", "tuned reaches 90% of cublas at each of " + words + ".",
                          scores, 90));
  if (scores.size() == 1) return;
  claim_goal(lesson,
             mean_reaches(id + "-mean",
                          "tuned is as fast as cublas in the geometric mean of " + words + ".",
                          scores, 100));
}

std::vector<Sides> listed_sizes() {
  std::vector<Sides> sizes;
  for (const std::size_t side : {1024, 1536, 2048, 2504, 3072, 4096, 5000, 6144, 8192}) {
    sizes.push_back({side, side, side});
  }
  for (const std::size_t m : {128, 512, 2048, 8192}) {  // The layers of language models.
    sizes.insert(sizes.end(),
                 {{m, 768, 3072}, {m, 3072, 768}, {m, 14'336, 4096}, {m, 4096, 14'336}});
  }
  return sizes;
}

// Listed sizes are mostly round numbers, which are easier. These are log-uniform multiples of 8.
std::vector<Sides> random_sizes() {
  std::size_t draws = 0;
  const auto between = [&](double low, double high) -> std::size_t {
    const double share = (Random<double>{18}(draws++) + 1) / 2;
    return 8 * std::llround(low * std::pow(high / low, share) / 8);
  };
  std::vector<Sides> sizes(60);
  for (Sides& one : sizes) one = {between(128, 8192), between(768, 14'336), between(768, 14'336)};
  return sizes;
}

void bench(Lesson& lesson) {
  const Sides sides = chosen_sides(lesson.options(), 4096);
  if (!tensor_cores_for(lesson, "the comparison of tuned with cublas", sides)) return;
  if (lesson.options().shape) return compare_at(lesson, "tensor-goal", "the given sizes", {sides});
  claim_goal(
      lesson,
      each_reaches("mma-against-cublas", "pipeline, which uses only mma, reaches 55% of cublas.",
                   {score(lesson, "tensor-mma", sides, "pipeline", launch_pipeline)}, 55));
  compare_at(lesson, "tensor-sizes", "the listed sizes", listed_sizes());
  compare_at(lesson, "tensor-random", "the random sizes", random_sizes());
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-18",
                    .question = "Do the kernels reach their speed goals?",
                    .size = "C (M x N) = A (M x K) times the transpose of B (N x K)",
                    .size_is_matmul = true,
                    .repeats = true},
                   argc, argv, bench);
}
