// Lesson 06: when is the GPU faster than the CPU?
// It is faster when the kernel and its transfers take less time than optimized CPU code.
#include "jobs.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

void add_cpu_rows(Table& table, OnHost& host, const Settings& settings) {
  table.add("CPU, one core", host.measure(Cores::one, settings));
  table.add("CPU, all cores", host.measure(Cores::all, settings)).note =
      all_cores() > 1 ? concat(all_cores(), " threads") : "one core, or no OpenMP";
}

// Adds the time of each phase on the GPU, and then the time of the whole round trip.
void add_gpu_rows(Table& table, const OnDevice& gpu, const Lesson& lesson) {
  const Settings settings = lesson.settings();
  const auto add_transfer = [&](const std::string& name, const std::string& id, std::uint64_t bytes,
                                const Launch& queue) {
    Row& row = table.add(name, measure(queue, {}, warm(settings)).time);
    row.note = three_digits(row.billions_a_second(bytes)) + " GB/s";
    row.id = id;
  };
  Row& initialization = table.add(
      "initialization", summarise({lesson.device().driver_start_us + lesson.device().context_us}));
  initialization.note = "once per process";
  initialization.id = "start-up";
  add_transfer("H2D transfer", "upload", gpu.host.job.h2d_bytes(), [&] { gpu.copy_to_device(); });
  table.add("kernel", gpu.measure_kernel(settings));
  add_transfer("D2H transfer", "download", gpu.host.job.d2h_bytes(), [&] { gpu.copy_to_host(); });
  table.add("round trip", gpu.measure_trips({.count = 1}, settings));
}

void compare_adds(Lesson& lesson, OnHost& host) {
  Table table{.title = "Add", .size = host.job.shape.text(), .id = "add"};
  add_cpu_rows(table, host, lesson.settings());
  if (!lesson.gpu_for("the addition on the GPU: initialization, transfers and kernel")) {
    return lesson.show(table);
  }
  add_gpu_rows(table, OnDevice(host), lesson);
  lesson.show(table);

  lesson.claim({
      .text = "Initializing CUDA takes far longer than the addition with its transfers.",
      .held = table.speedup("round trip", "initialization") > 10,
      .evidence = table.versus("initialization", "round trip"),
      .id = "add-is-startup",
      .unless = reason::when(table.us("round trip") > 5000,
                             "The matrices are so large that the round trip takes over 5 ms."),
  });
  const double transfers_us = table.us("H2D transfer") + table.us("D2H transfer");
  lesson.claim({
      .text =
          "The addition's transfers take far longer than its kernel, so PCIe is the bottleneck.",
      .held = transfers_us > 5 * table.us("kernel"),
      .evidence = concat(time_text(transfers_us), " versus ", time_text(table.us("kernel"))),
      .id = "transfers-dominate",
      .unless = reason::first_of(
          {reason::unknown_bandwidth(lesson.device()),
           reason::when(host.job.bytes() < 4 << 20,
                        "The matrices are so small that each phase is mostly launch overhead.")}),
  });
}

// The naive loop is too slow to repeat, and may be too slow to finish. So it runs once, computes as
// many rows as it can in half a second, and is compared by its throughput.
void add_naive_row(Table& table, OnHost& host) {
  const Shape shape = host.job.shape;
  std::size_t rows = 0;
  const double us = wall_us([&] {
    for (const double end = now_us() + 5e5; rows < shape.rows && now_us() < end; ++rows) {
      const std::size_t start = rows * shape.cols;
      multiply_naively(&host.a[start], host.b.data(), &host.c[start], {1, shape.cols});
    }
  });
  const std::size_t computed = rows * shape.cols;
  if (!std::equal(host.c.data(), host.c.data() + computed, host.expected.data())) {
    throw std::runtime_error("the result of the naive matrix multiplication is wrong");
  }
  Row& row = table.add("CPU, naive", summarise({us}),
                       {.operations = computed * host.job.operations_per_thread});
  row.correct = true;
  if (rows < shape.rows) row.note = concat("only ", rows, " rows");
}

void compare_multiplications(Lesson& lesson, OnHost& host) {
  Table table{.title = "Multiply", .size = host.job.shape.text(), .id = "multiply"};
  add_naive_row(table, host);
  add_cpu_rows(table, host, {.repeats = lesson.repeats(3)});
  if (lesson.gpu_for("the matrix multiplication on the GPU"))
    add_gpu_rows(table, OnDevice(host), lesson);
  lesson.show(table);

  const double naive = table["CPU, naive"].gflops();
  const double optimized =
      std::max(table["CPU, one core"].gflops(), table["CPU, all cores"].gflops());
  std::string evidence =
      concat("optimized CPU code is ", three_digits(optimized / naive), "x as fast");
  if (lesson.has_gpu()) {
    const double gpu = table["round trip"].gflops();
    evidence += concat(", so the GPU's speedup is ", three_digits(gpu / optimized), "x, not ",
                       three_digits(gpu / naive), "x");
  }
  lesson.claim({
      .text = "A naive CPU baseline makes the GPU's speedup look several times larger.",
      .held = optimized > 3 * naive,
      .evidence = evidence,
      .id = "naive-cpu-inflates",
      .unless = reason::when(
          host.job.shape.cols < 256,
          "The matrices are so small that even the naive loop finds them in the CPU's cache."),
  });
}

constexpr int kept_launches = 20;  // Per round trip, when the data is kept on the GPU.
// The time of a short round trip varies between two values that are a few microseconds apart. A
// median of single round trips would jump between them, so each sample contains several.
constexpr int trips_per_sample = 8;

// Adds one job's times to `sweep`. The measurements behind them are only saved in the result files.
void time_job(Lesson& lesson, const Job& job, Table& sweep) {
  Settings brief = lesson.settings();
  brief.repeats = lesson.repeats(7);

  OnHost host(job);
  Table table{.title = concat(job.name, ", ", job.shape.text()),
              .size = job.shape.text(),
              .id = id_or_words("", "race " + job.name)};
  const auto us = [&](const std::string& name, const Measurement& measurement) {
    return table.add(name, measurement).time.median_us;
  };
  const double one_core_us = us("one core", host.measure(Cores::one, brief));
  const double all_cores_us = us("all cores", host.measure(Cores::all, brief));
  Row& row = sweep.add(job.shape.text()).with("CPU", std::min(one_core_us, all_cores_us));
  if (lesson.has_gpu()) {
    const OnDevice gpu(host);
    const Measurement trips = gpu.measure_trips({.count = trips_per_sample}, brief);
    const Measurement kept = gpu.measure_trips({.launches_each = kept_launches}, brief);
    row.with("round trip", us(concat(trips_per_sample, " round trips"), trips) / trips_per_sample);
    row.with("kept", us("kept", kept) / kept_launches);
  }
  lesson.record(table);
}

void sweep_sizes(Lesson& lesson) {
  Table sums{.title = "Addition at each size, in microseconds", .id = "add-sizes"};
  Table matmuls{.title = "Multiplication at each size, in microseconds", .id = "multiply-sizes"};
  for (const std::size_t n : {16, 64, 128, 300, 512, 1024, 2048, 3072}) {
    time_job(lesson, sum_job({n, n}), sums);
    if (n <= 512) time_job(lesson, matmul_job({n, n}), matmuls);
  }
  lesson.show(sums);
  lesson.show(matmuls);
}

void run_experiments(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 1024, .cols = 1024});
  if (lesson.has_gpu()) require_device_memory(matmul_job(shape).bytes());
  OnHost matmul(matmul_job(shape));
  OnHost sum(sum_job(shape));
  compare_adds(lesson, sum);
  compare_multiplications(lesson, matmul);
  if (!lesson.options().shape) sweep_sizes(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "06-cpu-vs-gpu",
              .question = "When is the GPU faster than the CPU?",
              .size = "the result's shape; the multiplication is ROWSxCOLS times COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, run_experiments);
}
