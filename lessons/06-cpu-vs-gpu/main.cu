// Lesson 06: when does the GPU pay off?
// When it saves more time than the trip there and back costs, against a CPU that is trying.
#include "host_pointers.cuh"
#include "stopwatch.cuh"
#include "sweeps.cuh"

using namespace stopwatch;

void count(Lesson& lesson, const std::vector<Job>& jobs) {
  Table table{.title = "What each job asks for", .size = jobs.front().shape.text()};
  for (const Job& job : jobs) {
    table.add(job.name)
        .with("operations", job.operations())
        .with("threads", job.shape.count())
        .with("a thread", job.operations_a_thread)
        .with("bytes up", job.bytes_up())
        .with("bytes down", job.bytes_down())
        .with("operations a byte", job.operations_a_byte());
  }
  lesson.show(table);
}

void add_cpu_rows(Table& table, OnHost& host, const Settings& settings) {
  table.add("CPU, one core", host.measure(Cores::one, settings));
  table.add("CPU, all cores", host.measure(Cores::all, settings)).note =
      all_cores() > 1 ? concat(all_cores(), " threads") : "one core, or no OpenMP";
}

// The GPU's time in its parts, and then as a whole.
void add_gpu_rows(Table& table, const OnCard& card, const Lesson& lesson) {
  const Settings settings = lesson.settings();
  const auto add_transfer = [&](const std::string& name, std::uint64_t bytes, const Launch& queue) {
    Row& row = table.add(name, measure(queue, {}, warm(settings)).time);
    row.note = three_digits(row.billions_a_second(bytes)) + " GB/s";
  };
  table.add("start-up", summarise({lesson.device().driver_start_us + lesson.device().context_us}))
      .note = "once a process";
  add_transfer("upload", card.host.job.bytes_up(), [&] { card.upload(); });
  table.add("kernel", card.measure_kernel([&] { card.launch(); }, settings));
  add_transfer("download", card.host.job.bytes_down(), [&] { card.download(); });
  table.add("round trip", card.measure_trips({.count = 1}, settings));
}

void race_the_sum(Lesson& lesson, OnHost& host) {
  const Shape shape = host.job.shape;
  Table table{.title = "Add", .size = shape.text()};
  add_cpu_rows(table, host, lesson.settings());
  if (!lesson.gpu_for("the GPU's add, split into start-up, upload, kernel and download")) {
    return lesson.show(table);
  }
  const OnCard card(host);
  add_gpu_rows(table, card, lesson);
  const auto a = row_table(card.a.data(), shape);
  const auto b = row_table(card.b.data(), shape);
  const auto c = row_table(card.c.data(), shape);
  const Launch by_rows = [&] { launch_add_rows(a.data(), b.data(), c.data(), shape); };
  table.add("kernel, row tables", card.measure_kernel(by_rows, lesson.settings()));
  lesson.show(table);

  lesson.claim({
      .text = "Timed from the program's start, the GPU's add is nearly all start-up.",
      .held = table.speedup("round trip", "start-up") > 10,
      .evidence = table.versus("start-up", "round trip"),
      .otherwise = "The matrices are large.",
  });
  const double transfers_us = table.us("upload") + table.us("download");
  lesson.claim({
      .text = "The add's transfers take far longer than its kernel: the link is the limit.",
      .held = transfers_us > 5 * table.us("kernel"),
      .evidence = concat(time_text(transfers_us), " against ", time_text(table.us("kernel"))),
      .otherwise = "The matrices are tiny, or this GPU shares the host's memory.",
  });
}

// The naive loop is too slow to repeat, and may be too slow to finish. It gets one run, of as many
// rows as it can make in half a second, and is compared by its rate.
void add_naive_row(Table& table, OnHost& host) {
  const Shape shape = host.job.shape;
  std::size_t rows = 0;
  const double us = wall_us([&] {
    for (const double end = now_us() + 5e5; rows < shape.rows && now_us() < end; ++rows) {
      const std::size_t start = rows * shape.cols;
      multiply_naively(&host.a[start], host.b.data(), &host.c[start], {1, shape.cols});
    }
  });
  const std::size_t made = rows * shape.cols;
  if (!std::equal(host.c.data(), host.c.data() + made, host.expected.data())) {
    throw std::runtime_error("the naive product is wrong");
  }
  Row& row =
      table.add("CPU, naive", summarise({us}), {.operations = made * host.job.operations_a_thread});
  row.correct = true;
  if (rows < shape.rows) row.note = concat("only ", rows, " rows");
}

void race_the_product(Lesson& lesson, OnHost& host) {
  Table table{.title = "Multiply", .size = host.job.shape.text()};
  add_naive_row(table, host);
  add_cpu_rows(table, host, {.repeats = lesson.repeats(3)});
  if (lesson.gpu_for("the same for its product")) add_gpu_rows(table, OnCard(host), lesson);
  lesson.show(table);

  const double naive = table["CPU, naive"].gflops();
  const double fair = std::max(table["CPU, one core"].gflops(), table["CPU, all cores"].gflops());
  std::string evidence = concat("the fair CPU is ", three_digits(fair / naive), "x as fast");
  if (lesson.has_gpu()) {
    const double gpu = table["round trip"].gflops();
    evidence += concat(", so the GPU's speed-up is ", three_digits(gpu / fair), "x and not ",
                       three_digits(gpu / naive), "x");
  }
  lesson.claim({
      .text = "A naive CPU loop inflates any speed-up several times over.",
      .held = fair > 3 * naive,
      .evidence = evidence,
      .otherwise = "The matrices fit in the CPU's nearest cache, or this is a debug build.",
  });
}

void judge_model(Lesson& lesson, const Model& model, const std::vector<Race>& races) {
  double worst = 0;
  for (const Race& one : races) {
    const double error = std::abs(error_percent(one, model));
    if (one.bytes >= 1 << 20 && (error > worst || std::isnan(error))) worst = error;
  }
  lesson.claim({
      .text = "Fixed cost + bytes / link + kernel predicts a round trip within 15%, from 1 MiB up.",
      .held = worst <= 15,
      .evidence = concat("with ", time_text(model.fixed_us), " and ", three_digits(model.link_gbps),
                         " GB/s, the worst error is ", fixed(worst, 1), "%"),
      .otherwise = "The link's rate varies: something else uses it, or the host's memory.",
  });
}

void sweep(Lesson& lesson) {
  const Model model =
      lesson.gpu_for("the break-evens, and the model") ? calibrate(lesson) : Model{};
  std::vector<Race> sums, products, stirred;
  // At 300 x 300 a round trip moves just over 1 MiB.
  for (const std::size_t n : {16, 64, 128, 300, 512, 1024, 2048, 3072}) {
    const Shape square{n, n};
    sums.push_back(race(lesson, sum_job(square), square.text()));
    if (n <= 512) products.push_back(race(lesson, product_job(square), square.text()));
  }
  for (const int rounds : {0, 4, 16, 64, 256}) {
    const Job job = stirring_job({512, 512}, rounds);
    stirred.push_back(
        race(lesson, job, three_digits(job.operations_a_byte()) + " operations a byte"));
  }
  show_sweep(lesson, "Adds of each size", sums, model);
  show_sweep(lesson, "Products of each size", products, model);
  show_sweep(lesson, "More work on the same 512x512 elements", stirred, model);
  if (!lesson.has_gpu()) return;

  std::vector<Race> all = sums;
  for (const auto& more : {products, stirred}) all.insert(all.end(), more.begin(), more.end());
  judge_model(lesson, model, all);
  lesson.claim({
      .text = "A small add is quicker on the CPU, even with its data on the card already.",
      .held = sums.front().cpu_us < sums.front().in_place_us,
      .evidence = concat(time_text(sums.front().cpu_us), " against ",
                         time_text(sums.front().in_place_us), " at ", sums.front().label),
      .otherwise = "This is a debug build.",
  });
}

void hand_over_host_pointers(Lesson& lesson, OnHost& host) {
  const bool can_reach = device_attribute(cudaDevAttrPageableMemoryAccess) != 0;
  const Outcome outcome = add_through_host_pointers(host);
  lesson.print(concat("Row tables that point into the host's memory", "\n  it took          ",
                      time_text(outcome.us), "\n  the launch said  ",
                      cudaGetErrorString(outcome.at_launch), "\n  the wait said    ",
                      cudaGetErrorString(outcome.at_wait), "\n  the sum          ",
                      outcome.fault.empty() ? "is right" : outcome.fault, '\n'));
  const cudaError_t expected = can_reach ? cudaSuccess : cudaErrorIllegalAddress;
  lesson.claim({
      .text =
          "Host pointers fault, and only a checked wait says so, unless the system lets the GPU "
          "reach pageable memory.",
      .held = outcome.at_launch == cudaSuccess && outcome.at_wait == expected &&
              outcome.fault.empty() == can_reach,
      .evidence = concat("this system ", can_reach ? "does" : "does not", ", and the wait said '",
                         cudaGetErrorString(outcome.at_wait), "'"),
      .otherwise = "Launches block, or the kernel failed for another reason.",
  });
}

void teach(Lesson& lesson) {
  const Shape shape = lesson.options().shape.value_or(Shape{.rows = 1024, .cols = 1024});
  OnHost product(product_job(shape));
  OnHost sum(sum_job(shape));
  count(lesson, {sum.job, product.job});
  race_the_sum(lesson, sum);
  race_the_product(lesson, product);
  if (!lesson.options().shape) sweep(lesson);
  if (lesson.gpu_for("a kernel that is handed host pointers")) hand_over_host_pointers(lesson, sum);
}

int main(int argc, char** argv) {
  return run({.name = "06-cpu-vs-gpu",
              .question = "When does the GPU pay off?",
              .size = "the result, which in the product is ROWSxCOLS times COLSxCOLS",
              .size_is_shape = true,
              .repeats = true},
             argc, argv, teach);
}
