// Lesson 11: is my kernel memory-bound or compute-bound?
// Its arithmetic intensity determines which roof applies, and so how much faster it could be.
#include "sweep.cuh"

using namespace stopwatch;

Work add_work(std::size_t n) {
  return {.bytes_read = 8 * n, .bytes_written = 4 * n, .operations = n};
}

// For n x n matrices: two are read, one is written, and each result needs n multiply-adds.
Work matmul_work(std::size_t n) {
  return {.bytes_read = 8 * n * n, .bytes_written = 4 * n * n, .operations = 2 * n * n * n};
}

void show_intensities(Lesson& lesson) {
  Table table{.title = "Arithmetic intensity, in FLOP per byte", .id = "intensities"};
  table.add("add").with("minimum bytes", intensity_of(add_work(1)));
  table.add("2048x2048 GEMM").with("minimum bytes", intensity_of(matmul_work(2048))).id = "gemm";
  lesson.show(table);
}

struct Sum {
  __host__ __device__ float operator()(std::size_t i) const { return Floats{1}(i) + Floats{2}(i); }
};

Table time_add(const Settings& settings) {
  const std::size_t n = large_working_set_bytes() / 16;
  Table table{.title = "Elementwise kernels", .size = concat(n), .id = "elementwise"};
  const DeviceArray<float> a(n), b(n), out(n);
  fill(a.span(), Floats{1});
  fill(b.span(), Floats{2});
  table.add("add", measure([&] { launch_add(a.data(), b.data(), out.data(), n); }, add_work(n),
                           settings, matches(out.span(), Sum{})));
  return table;
}

void test_add_claim(Lesson& lesson, const Table& table, const Roofs& roofs) {
  const double percent =
      100 * table["add"].gflops() / roofs.gflops_at(intensity_of(table["add"].work));
  lesson.claim({
      .text =
          "add is memory-bound: it is far below the compute roof, but close to the memory roof.",
      .held = table["add"].gflops() < roofs.gflops / 20 && percent > 85,
      .evidence = concat(fixed(100 * table["add"].gflops() / roofs.gflops, 1),
                         "% of the compute roof, and ", fixed(percent, 1), "% of the memory roof"),
      .id = "add-is-memory-bound",
  });
}

void run_experiments(Lesson& lesson) {
  show_intensities(lesson);
  if (!lesson.gpu_for("the two roofs, and the speed of add")) return;
  const Roofs roofs = find_roofs(lesson);
  const Table elementwise = time_add(lesson.settings());
  lesson.show(elementwise);
  test_add_claim(lesson, elementwise, roofs);
}

int main(int argc, char** argv) {
  return run({.name = "11-roofline",
              .question = "Is my kernel memory-bound or compute-bound?",
              .repeats = true},
             argc, argv, run_experiments);
}
