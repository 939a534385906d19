// Lesson 04: why do I need a warm-up and repeated runs?
// Each experiment shows one cause of a misleading time.
#include <bit>

#include "../kernels.cuh"
#include "rested_or_sustained.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

constexpr Random<unsigned> input_values{.seed = 4};

struct ColumnSum {
  std::size_t n;
  __host__ __device__ unsigned operator()(std::size_t column) const {
    unsigned sum = 0;
    for (std::size_t i = column; i < n; i += fold_width(n)) sum += values(i);
    return sum;
  }
  Random<unsigned> values = input_values;
};

struct Workload {
  explicit Workload(std::size_t count) : n(count), in(count), sums(fold_width(count)) {
    fill(in.span(), input_values);
  }
  void launch() const { launch_fold(in.data(), sums.data(), n); }

  [[nodiscard]] Work work() const {
    return {.bytes_read = in.bytes(), .bytes_written = sums.bytes()};
  }
  void verify(const Launch& variant) const {
    require_right("fold", matches(sums.span(), ColumnSum{.n = n}), variant);
  }

  std::size_t n;
  DeviceArray<unsigned> in;
  DeviceArray<unsigned> sums;
};

// Takes one sample as in lesson 02: a pair of events, queued after a delay.
double one_sample_us(const Launch& launch, double delay_us = 200) {
  const Event start, stop;
  spin<<<1, 1>>>(delay_us);
  CUDA_CHECK(cudaEventRecord(start));
  launch();
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaGetLastError());
  return elapsed_us(start, stop);
}

// Warms up once, then takes many samples. `prepare` runs before each sample and is not timed.
Summary take_samples(const Lesson& lesson, const Launch& launch, const Launch& prepare = [] {}) {
  one_sample_us(launch);
  return sample(lesson.repeats(21), [&] {
    prepare();
    return one_sample_us(launch);
  });
}

// Element counts for this GPU: one that fits easily in its L2 cache, and one that is much larger.
std::size_t small_size(const Lesson& lesson) {
  return std::bit_floor(lesson.device().l2_bytes / 2) / sizeof(unsigned);
}
std::size_t large_size() { return std::bit_floor(large_working_set_bytes()) / sizeof(unsigned); }

// Lazy loading is the default from CUDA 12.2, and from 12.3 on Windows.
std::string unless_lazy_loading(const Device& gpu, const char* module_loading) {
  const std::string setting = module_loading != nullptr ? module_loading : "";
  const bool is_off_by_default = gpu.driver_cuda < (gpu.wddm ? 12030 : 12020);
  return reason::first_of(
      {reason::when(setting == "EAGER", "CUDA_MODULE_LOADING=EAGER turns lazy loading off."),
       reason::when(setting != "LAZY" && is_off_by_default,
                    "With this driver, lazy loading is off by default.")});
}

void first_launches(Lesson& lesson) {
  constexpr std::size_t n = 4096;
  const DeviceArray<unsigned> in(n), sums(fold_width(n));
  Table table{.title = "Startup and the first launches, measured with a host clock",
              .id = "first-launches"};
  table.add("start the driver", summarise({lesson.device().driver_start_us}));
  table.add("create the context", summarise({lesson.device().context_us}));
  Table every{.title = "Every launch", .id = "every-launch"};
  const auto launch_by_launch = [&](const std::string& kernel, const Launch& launch) {
    const auto next_launch_us = [&] {
      const double start = now_us();
      launch();
      finish_launches();
      const double us = now_us() - start;
      every.add(kernel, summarise({us}));
      return us;
    };
    table.add(kernel + ", launch 1", sample(1, next_launch_us));
    table.add(kernel + ", launch 2", sample(1, next_launch_us));
    table.add(kernel + ", later", sample(lesson.repeats(21), next_launch_us));
  };
  launch_by_launch("set_all", [&] { set_all<<<blocks_over(n), block_threads>>>(in.data(), n, 1); });
  launch_by_launch("fold", [&] { launch_fold(in.data(), sums.data(), n); });
  lesson.show(table);
  lesson.record(every);

  lesson.claim({
      .text = "Creating the context takes longer than a hundred launches.",
      .held = table.speedup("set_all, later", "create the context") > 100,
      .evidence = table.versus("create the context", "set_all, later"),
      .id = "context-is-slow",
  });
  lesson.claim({
      .text = "Each kernel is loaded at its first launch, so each kernel needs its own warm-up.",
      .held = table.speedup("fold, later", "fold, launch 1") > 1.5,
      .evidence = table.versus("fold, launch 1", "fold, later"),
      .id = "lazy-loading",
      .unless = unless_lazy_loading(lesson.device(), std::getenv("CUDA_MODULE_LOADING")),
  });
}

void first_touch(Lesson& lesson) {
  constexpr std::size_t bytes = 64 << 20;
  const auto fresh = std::make_unique_for_overwrite<char[]>(bytes);
  char* const volatile memory = fresh.get();  // volatile: the optimizer must assume it is read.
  Table table{.title = "Writing 64 MiB of newly allocated host memory", .id = "first-touch"};
  for (int pass = 1; pass <= 3; ++pass) {
    const double us = wall_us([&] { std::memset(memory, pass, bytes); });
    table.add(concat("pass ", pass), summarise({us}), {.bytes_written = bytes});
  }
  lesson.show(table);
  lesson.claim({
      .text =
          "The first write to new host memory is slower, because the system must map its pages.",
      .held = table.speedup("pass 3", "pass 1") > 1.3,
      .evidence = table.versus("pass 1", "pass 3"),
      .id = "first-touch-is-slow",
  });
}

void loop_or_samples(Lesson& lesson) {
  const Workload job(small_size(lesson));
  const std::size_t count = lesson.repeats(100);
  Table table{.title = concat("One run, a loop of ", count, ", and ", count,
                              " samples; then with one 1 ms disturbance"),
              .size = concat(job.n),
              .id = "loop-or-samples"};
  job.verify([&] { job.launch(); });
  one_sample_us([&] { job.launch(); });  // A warm-up.
  table.add("one run", summarise({one_sample_us([&] { job.launch(); })}));

  for (const std::string suffix : {"", ", disturbed"}) {
    // The spin kernel simulates another program that sometimes uses the GPU, such as a desktop.
    std::size_t launches = 0;
    const Launch launch = [&] {
      if (!suffix.empty() && launches++ % count == 0) spin<<<1, 1>>>(1000);
      job.launch();
    };
    const Launch loop = [&] {
      for (std::size_t i = 0; i < count; ++i) launch();
    };
    table.add("loop" + suffix, summarise({one_sample_us(loop, 2000) / static_cast<double>(count)}));
    const Summary time = sample(count, [&] { return one_sample_us(launch); });
    table.add("samples" + suffix, time).with("min, us", time.min_us).with("mean, us", time.mean_us);
  }
  lesson.show(table);
  lesson.claim({
      .text = "One disturbance changes the average of a loop, but not the median of samples.",
      .held = table.us("loop, disturbed") > 1.2 * table.us("loop") &&
              table.us("samples, disturbed") < 1.1 * table.us("samples"),
      .evidence = table.versus("loop, disturbed", "loop") + "; " +
                  table.versus("samples, disturbed", "samples"),
      .id = "median-is-robust",
      .unless =
          reason::first_of({reason::when(count < 3, "A median needs at least three samples."),
                            reason::when(table.us("loop") * static_cast<double>(count) > 4000,
                                         "The loop is so long that 1 ms is a small part of it.")}),
  });
}

// A buffer four times as large as the L2 cache. Accessing all of it replaces the cache's contents.
struct CacheFlusher {
  explicit CacheFlusher(std::size_t l2_bytes)
      : zeros(4 * l2_bytes / sizeof(uint4), "the cache flush") {
    by_memset();
  }
  void by_memset() const { CUDA_CHECK(cudaMemsetAsync(zeros.data(), 0, zeros.bytes())); }
  void by_reading() const {
    read_zeros<<<blocks_over(zeros.size()), block_threads>>>(zeros.data(), zeros.size());
  }

  DeviceArray<uint4> zeros;
};

void warm_or_cold(Lesson& lesson) {
  const std::size_t small_n = small_size(lesson);
  std::vector<std::size_t> sizes = {small_n / 4, small_n,     2 * small_n,
                                    4 * small_n, 8 * small_n, large_size()};
  if (const auto size = lesson.options().size) sizes = {*size};
  const CacheFlusher flush(lesson.device().l2_bytes);

  Table table{.title = "Warm cache and cold cache", .id = "warm-or-cold"};
  for (const std::size_t n : sizes) {
    const Workload job(n);
    const Launch launch = [&] { job.launch(); };
    job.verify(launch);
    const std::string size = bytes_text(job.in.bytes());
    const auto add = [&](const std::string& state, const std::string& id, Cache cache,
                         const Launch& prepare) {
      Measurement result{.time = take_samples(lesson, launch, prepare),
                         .work = job.work(),
                         .cache = cache,
                         .correct = true};
      result.warnings = warnings_for(result, lesson.device(), {});
      table.add(size + state, result).id = id;  // The id has no size, which depends on the GPU.
    };
    table.size = concat(n);
    add(", no flush", "as-left", Cache::warm, [] {});
    add(", read flush", "after-a-read", Cache::cold, [&] { flush.by_reading(); });
    add(", memset flush", "after-memset", Cache::cold, [&] { flush.by_memset(); });

    const double warm_gain = table.speedup(size + ", no flush", size + ", read flush");
    if (n == small_n) {
      lesson.claim({
          .text = "If the data fits in the L2 cache, the kernel is faster with a warm cache.",
          .held = warm_gain > 1.1,
          .evidence = table.versus(size + ", no flush", size + ", read flush"),
          .id = "warm-is-faster",
      });
    } else if (n == 4 * small_n) {
      lesson.claim({
          .text = "A flush with memset slows the kernel, because the cache must be written back.",
          .held = table.speedup(size + ", read flush", size + ", memset flush") > 1.05,
          .evidence = table.versus(size + ", memset flush", size + ", read flush"),
          .id = "memset-flush-costs",
      });
    } else if (n >= 16 * small_n) {
      lesson.claim({
          .text = "For data much larger than the L2 cache, warm and cold times agree within 10%.",
          .held = std::abs(warm_gain - 1) < 0.1,
          .evidence = table.versus(size + ", no flush", size + ", read flush"),
          .id = "large-sizes-agree",
      });
    }
  }
  lesson.show(table);
}

// launch_fold as support/debug_build.cu compiles it, and whether that file really had -G.
void launch_debug_fold(const unsigned* in, unsigned* sums, std::size_t n);
bool debug_fold_has_g();

void compare_three_builds(Lesson& lesson) {
  const Workload job(large_size());
  const Launch optimized = [&] { job.launch(); };
  const Launch no_store = [&] { launch_fold<false>(job.in.data(), job.sums.data(), job.n); };
  const Launch debug = [&] { launch_debug_fold(job.in.data(), job.sums.data(), job.n); };
  job.verify(optimized);
  job.verify(debug);

  Table table{.title = "The same kernel, compiled in three ways",
              .size = concat(job.n),
              .id = "three-builds"};
  table.add("optimized", take_samples(lesson, optimized), job.work()).correct = true;
  table.rows.back().id = "optimised";
  table.add("sum never stored", take_samples(lesson, no_store), job.work());
  table.add("with -G", take_samples(lesson, debug), job.work()).correct = true;
  lesson.show(table);
  lesson.claim({
      .text = "If a kernel never stores its result, the compiler removes its loads, and it seems "
              "to exceed the theoretical bandwidth.",
      .held = table["sum never stored"].gbps() > lesson.device().peak_gbps,
      .evidence = concat(fixed(table["sum never stored"].gbps(), 0), " GB/s, theoretical ",
                         fixed(lesson.device().peak_gbps, 0), " GB/s"),
      .id = "kernel-loads-deleted",
      .unless = reason::unknown_bandwidth(lesson.device()),
  });
  lesson.claim({
      .text = "The same kernel is much slower in a debug build.",
      .held = debug_fold_has_g() && table.speedup("optimized", "with -G") > 1.5,
      .evidence = table.versus("with -G", "optimized"),
      .id = "debug-is-slow",
      // On an H100, the debug build of `fold` reads 3 bytes per cycle on each SM.
      .unless = reason::memory_hides(lesson.device(), 3, 1.5),
  });
}

void run_experiments(Lesson& lesson) {
  if (lesson.options().size) {  // The other experiments work only at their own sizes.
    if (lesson.gpu_for("a warm and a cold cache at that size")) warm_or_cold(lesson);
    return;
  }
  if (lesson.gpu_for("context creation and lazy loading")) first_launches(lesson);
  first_touch(lesson);
  if (lesson.gpu_for("one run, a loop and samples")) loop_or_samples(lesson);
  if (lesson.gpu_for("a warm and a cold cache")) warm_or_cold(lesson);
  if (lesson.gpu_for("dead code in a kernel, and a debug build")) compare_three_builds(lesson);
  if (lesson.gpu_for("a rested GPU and a sustained run")) rested_or_sustained(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "04-warmup-repeats",
              .question = "Why do I need a warm-up and repeated runs?",
              .size = "run only the cache experiment, on this many 4-byte elements",
              .repeats = true},
             argc, argv, run_experiments);
}
