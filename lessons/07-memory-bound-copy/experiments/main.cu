// Lesson 07: why is my char-to-float kernel slow?
// The kernel is memory-bound, so its baseline is a copy that moves the same number of bytes.
#include <bit>

#include "../kernels/2_consecutive.cuh"
#include "../kernels/3_interleaved.cuh"
#include "../kernels/4_loads_first.cuh"
#include "../kernels/6_streaming.cuh"
#include "../kernels/7_tuned.cuh"
#include "stopwatch/course/conditions.hpp"
#include "workload.cuh"

using namespace stopwatch;

// Little's law: each thread moves one element (5 bytes) per memory latency, which is about 600 ns.
// The kernel is latency-bound only if that is well below the theoretical bandwidth.
std::string unless_latency_bound(const Device& gpu) {
  const int threads_per_sm = gpu.threads_per_sm;
  const double percent = 100 * (5.0 * threads_per_sm * gpu.multiprocessors / 600) / gpu.peak_gbps;
  return reason::first_of(
      {reason::unknown_bandwidth(gpu),
       reason::when(
           percent > 70,
           concat("This GPU has many threads for its memory bandwidth. With one element each, ",
                  threads_per_sm, " threads per SM can already reach about ",
                  fixed(std::min(percent, 100.0), 0), "% of it."))});
}

Table measure_steps(Lesson& lesson, std::size_t n, const std::string& title,
                    const std::string& id) {
  Table table{.title = title, .size = concat(n), .id = id};
  table.add("memcpy", measure_memcpy(work_of(n).bytes(), lesson.settings()));
  const Workload workload(n);
  const auto add = [&](const char* name, auto* launch) -> Row& {
    return table.add(name, workload.measure(launch, lesson.settings()));
  };
  add("blocks of 1024", launch_naive<1024>);
  add("blocks of 256", launch_naive<256>);
  add("blocks of 128", launch_naive<128>);
  add("16 consecutive", launch_consecutive<16>).id = "16-in-a-row";
  add("128 consecutive", launch_consecutive<128>).id = "128-in-a-row";
  add("16 interleaved", launch_interleaved<16>);
  add("128 interleaved", launch_interleaved<128>);
  add("16 loads first", launch_loads_first<16>);
  add("vectorized", launch_vectorized).id = "wide";
  add("streaming", launch_streaming);
  add("tuned", launch_tuned);
  add("cub", launch_cub);
  lesson.show(table);
  return table;
}

std::string unless_bursts_gain(const Device& gpu) {
  return reason::first_of(
      {reason::when(gpu.l2_bytes < 48 << 20, "This GPU's L2 cache has only " +
                                                 bytes_text(gpu.l2_bytes) +
                                                 ", so its bursts are short."),
       reason::when(
           gpu.bus_bits < 1024,
           "This GPU does not have HBM, the type of memory for which the bursts were measured."),
       reason::when(
           gpu.peak_gbps > 4000,
           "This GPU's memory is much faster than the H100's, for which the bursts were sized.")});
}

void claim_about_steps(Lesson& lesson, const Table& table) {
  const Device& gpu = lesson.device();
  const std::string too_small = reason::small_size(table["memcpy"]);
  std::string best = "blocks of 1024";
  for (const char* other : {"blocks of 256", "blocks of 128"}) {
    if (table.us(other) < table.us(best)) best = other;
  }
  lesson.claim({
      .text = "On a GPU with fast memory, one element per thread stays below 80% of a copy's speed "
              "at all three block sizes.",
      .held = table.speedup(best, "memcpy") < 0.8,
      .evidence = table.versus(best, "memcpy"),
      .id = "naive-is-slow",
      .unless = reason::first_of({unless_latency_bound(gpu), too_small}),
  });
  lesson.claim({
      .text = "Giving each thread 16 or 128 consecutive elements makes the kernel slower.",
      .held = table.speedup("blocks of 256", "16 consecutive") > 1.2 &&
              table.speedup("blocks of 256", "128 consecutive") > 1.2,
      .evidence = table.versus("16 consecutive", "blocks of 256") + "; " +
                  table.versus("128 consecutive", "blocks of 256"),
      .id = "consecutive-is-slower",
      .unless = too_small,
  });
  lesson.claim({
      .text = "Interleaved elements are more than twice as fast as consecutive elements.",
      .held = table.speedup("16 interleaved", "16 consecutive") > 2,
      .evidence = table.versus("16 interleaved", "16 consecutive"),
      .id = "interleaved-is-faster",
      // On an H100, 16 consecutive elements move 1.5 bytes per cycle on each SM.
      .unless = reason::first_of({reason::memory_hides(gpu, 1.5, 2), too_small}),
  });
  lesson.claim({
      .text = "Vectorized loads and stores reach 90% of a copy's speed.",
      .held = table.speedup("vectorized", "memcpy") > 0.9,
      .evidence = table.versus("vectorized", "memcpy"),
      .id = "vectorized-nears-copy",
      .unless = too_small,
  });
  lesson.claim({
      .text = "With HBM and a large L2 cache, prefetching in bursts gains a few percent more.",
      .held = table.speedup("tuned", "streaming") > 1.02,
      .evidence = table.versus("tuned", "streaming"),
      .id = "bursts-gain",
      .unless = reason::first_of({unless_bursts_gain(gpu), too_small}),
  });
}

Measurement measure_cpu_loop(const Lesson& lesson, std::size_t n) {
  require_host_memory(work_of(n).bytes());
  std::vector<std::int8_t> in(n);
  std::vector<float> out(n);
  for (std::size_t i = 0; i < n; ++i) in[i] = Chars{}(i);
  const Launch loop = [n, from = in.data(), to = out.data()] {
    for (std::size_t i = 0; i < n; ++i) to[i] = from[i];
  };
  return measure_on_host(loop, work_of(n), lesson.settings(),
                         matches_on_host(std::span(out), Converted{}));
}

// Compares the naive kernel with a CPU loop, and counts its bytes in three ways.
void first_attempt(Lesson& lesson, std::size_t n) {
  Table table{.title = "A first attempt", .size = concat(n), .id = "first-attempt"};
  if (lesson.has_gpu()) require_device_memory(work_of(n).bytes());
  table.add("cpu loop", measure_cpu_loop(lesson, n));
  if (lesson.gpu_for("the time of the naive kernel")) {
    table
        .add(concat("<<<", blocks_for(n, 1024), ", 1024>>>"),
             Workload(n).measure(launch_naive<1024>, lesson.settings()))
        .id = "kernel";
  }
  lesson.show(table);

  const Row& last = table.rows.back();
  Table counts{.title = concat("Three ways to count the bytes of '", last.name, "'"),
               .size = concat(n),
               .id = "three-counts"};
  counts.add("1 per element: reads only", last.time, {.bytes_read = n}).id =
      "1-an-element-reads-only";
  counts.add("4 per element: writes only", last.time, {.bytes_written = 4 * n}).id =
      "4-an-element-writes-only";
  counts.add("5 per element: both", last.time, work_of(n)).id = "5-an-element-both";
  lesson.show(counts);
}

void run_experiments(Lesson& lesson) {
  const std::optional<std::size_t> asked = lesson.options().size;
  const std::size_t first_size = asked.value_or(10'240'000);
  first_attempt(lesson, first_size);
  if (!lesson.gpu_for("the optimization steps")) return;

  const std::size_t n = asked.value_or(std::bit_floor(large_working_set_bytes() / 5));
  Table steps = measure_steps(lesson, first_size, "Optimization steps", "steps-small");
  if (!asked) steps = measure_steps(lesson, n, "The same steps on a large input", "steps-large");
  claim_about_steps(lesson, steps);
}

int main(int argc, char** argv) {
  return run({.name = "07-memory-bound-copy",
              .question = "Why is my char-to-float kernel slow?",
              .size = "elements to convert",
              .repeats = true,
              .cache = true},
             argc, argv, run_experiments);
}
