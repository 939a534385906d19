// Lesson 15: what block size should I use?
#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

// The input repeats, so the CPU computes only one period.
struct Words {
  static constexpr std::size_t period = 256;
  struct Input {
    __host__ __device__ unsigned operator()(std::size_t i) const {
      return Random<unsigned>{}(i % period);
    }
  };

  // result_of(value, i) computes output i on the CPU.
  template <class ResultOf>
  Words(std::size_t count, const ResultOf& result_of) : n(count), in(n), out(n), expected(n) {
    fill(in.span(), Input{});
    for (std::size_t i = 0; i < n; ++i) {
      expected[i] = i < period ? result_of(Input{}(i), i) : expected[i - period];
    }
  }

  [[nodiscard]] Check check() const {
    return [this](const Launch& launch) {
      out.restart();
      launch();
      finish_launches();
      return out.fault(expected);
    };
  }

  std::size_t n;
  DeviceArray<unsigned> in;
  GuardedOutput<unsigned> out;
  std::vector<unsigned> expected;
};

template <class Kernel>
cudaFuncAttributes attributes_of(Kernel kernel) {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  return attributes;
}

// Forcing a higher occupancy with __launch_bounds__ can make a kernel slower.
void force_occupancy(Lesson& lesson) {
  constexpr int threads = 256, rounds = 100;
  // 24 blocks per SM are whole waves, whether 1, 2, 3 or 4 blocks fit.
  const int blocks = 24 * lesson.device().multiprocessors;
  const Words data(std::size_t{threads} * blocks,
                   [=](unsigned value, std::size_t) { return mix_on_cpu(value, rounds); });
  Table table{.title = "The minimum blocks per SM in __launch_bounds__",
              .size = concat(data.n),
              .id = "spills"};
  const auto add = [&](const char* name, MixKernel kernel) {
    const Launch launch = [&] {
      kernel<<<blocks, threads>>>(data.in.data(), data.out.data(), data.n, rounds);
    };
    table.add(name, measure(launch, {}, lesson.settings(), data.check()))
        .with("occupancy %", occupancy_of(kernel, threads).percent)
        .with("registers", attributes_of(kernel).numRegs)
        .with("local bytes", static_cast<double>(attributes_of(kernel).localSizeBytes));
  };
  add("1 block", mix<threads, 1>);
  add("3 blocks", mix<threads, 3>);
  add("4 blocks", mix<threads, 4>);
  lesson.show(table);

  const double before = occupancy_of(mix<threads, 1>, threads).percent;
  const double after = occupancy_of(mix<threads, 4>, threads).percent;
  const std::size_t spilled = attributes_of(mix<threads, 4>).localSizeBytes;
  lesson.claim(
      {.text = "A kernel that spills registers is slower, although its occupancy is higher.",
       .held = after > before && spilled > 0 && table.speedup("1 block", "4 blocks") > 1.5,
       .evidence = concat(table.versus("1 block", "4 blocks"), "; the occupancy rises from ",
                          fixed(before, 0), "% to ", fixed(after, 0), "%"),
       .id = "spills-cost-more"});
}

// A branch costs time only if the threads of one warp take different paths.
void vary_divergence(Lesson& lesson) {
  constexpr int threads = Words::period, rounds = 1000;
  const int blocks = 8 * occupancy_of(two_paths, threads).wave;
  const std::size_t n = std::size_t{threads} * blocks;
  Table table{.title = "Neighboring threads that take the same path",
              .size = concat(n),
              .id = "divergence"};
  for (const unsigned group : {1, 16, 32, 256}) {
    const Words data(n, [=](unsigned value, std::size_t i) {
      return path_on_cpu(value, rounds, i / group % 2 == 0);
    });
    const Launch launch = [&] {
      two_paths<<<blocks, threads>>>(data.in.data(), data.out.data(), n, rounds, group);
    };
    table.add(concat("groups of ", group), measure(launch, {}, lesson.settings(), data.check()));
  }
  lesson.show(table);

  lesson.claim({.text = "A warp whose threads take both paths needs over 1.5 times as long.",
                .held = table.speedup("groups of 32", "groups of 16") > 1.5,
                .evidence = table.versus("groups of 16", "groups of 32"),
                .id = "divergence-costs"});
  lesson.claim({.text = "If whole warps take different paths, the branch costs less than 15%.",
                .held = table.speedup("groups of 256", "groups of 32") < 1.15,
                .evidence = table.versus("groups of 32", "groups of 256"),
                .id = "whole-warps-do-not-diverge"});
}

struct Sm {
  int warps = 0, blocks = 0;  // The most that it can hold.
  int shared_bytes = 0;
  int reserved_bytes = 0;  // Shared memory that CUDA itself needs for each block.
  int shared_unit = 128;   // A block's shared memory is rounded up to a multiple of this.
};

// These are from the table of compute capabilities in the CUDA Programming Guide.
constexpr Sm sm_75{.warps = 32, .blocks = 16, .shared_bytes = 64 << 10, .shared_unit = 256};
constexpr Sm sm_86{.warps = 48, .blocks = 16, .shared_bytes = 100 << 10, .reserved_bytes = 1024};
constexpr Sm sm_90{.warps = 64, .blocks = 32, .shared_bytes = 228 << 10, .reserved_bytes = 1024};

struct Block {
  int threads = 0;
  int registers = 0;  // Per thread.
  int shared_bytes = 0;
};

struct Fit {
  int blocks = 0;
  std::string limit{};  // The resource that runs out first.
  double percent = 0;
};

int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

Fit blocks_that_fit(const Sm& sm, const Block& block) {
  const int warps = round_up(block.threads, 32) / 32;
  // An SM has four parts with 16,384 registers each. A warp gets them in units of 256.
  const int warps_by_registers = 4 * (16'384 / round_up(32 * block.registers, 256));
  const int shared_bytes = round_up(block.shared_bytes + sm.reserved_bytes, sm.shared_unit);
  Fit fit = std::min({Fit{sm.warps / warps, "warps"}, Fit{sm.blocks, "blocks"},
                      Fit{warps_by_registers / warps, "registers"},
                      Fit{sm.shared_bytes / std::max(shared_bytes, 1), "shared memory"}},
                     [](const Fit& a, const Fit& b) { return a.blocks < b.blocks; });
  fit.percent = 100.0 * fit.blocks * warps / sm.warps;
  return fit;
}

void calculate_occupancy(Lesson& lesson) {
  Table table{.title = "Theoretical occupancy in percent, by compute capability",
              .id = "theoretical"};
  for (const Block block : std::vector<Block>{{32, 32},
                                              {256, 32},
                                              {768, 32},
                                              {1024, 32},
                                              {256, 64},
                                              {256, 65},
                                              {256, 128},
                                              {256, 32, 16 << 10},
                                              {256, 32, 48 << 10}}) {
    table
        .add(concat(block.threads, " threads, ", block.registers, " registers, ",
                    block.shared_bytes >> 10, " KiB"))
        .with("7.5", blocks_that_fit(sm_75, block).percent)
        .with("8.6", blocks_that_fit(sm_86, block).percent)
        .with("9.0", blocks_that_fit(sm_90, block).percent)
        .note = "on 9.0, limited by " + blocks_that_fit(sm_90, block).limit;
  }
  lesson.show(table);
}

void compare_with_api(Lesson& lesson) {
  const Sm sm{.warps = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 32,
              .blocks = device_attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
              .shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
              .reserved_bytes = device_attribute(cudaDevAttrReservedSharedMemoryPerBlock),
              .shared_unit = device_attribute(cudaDevAttrComputeCapabilityMajor) < 8 ? 256 : 128};
  const auto agrees = [&](auto kernel, int threads, int shared_bytes) {
    const Fit fit = blocks_that_fit(sm, {threads, attributes_of(kernel).numRegs, shared_bytes});
    return fit.blocks == occupancy_of(kernel, threads, shared_bytes).blocks_per_sm;
  };
  // These are limited by warps, blocks, shared memory and registers.
  const std::array results = {agrees(twice, 768, 0), agrees(twice, 32, 0),
                              agrees(twice, 256, 40 << 10), agrees(mix<256, 1>, 256, 0)};
  const auto agreements = std::ranges::count(results, true);
  lesson.claim({.text = "An SM's four limits predict what the occupancy API returns.",
                .held = agreements == std::ssize(results),
                .evidence = concat(agreements, " of ", results.size(), " launches agree"),
                .id = "limits-predict-occupancy"});
}

struct TwiceRandom {
  __host__ __device__ float operator()(std::size_t i) const { return 2 * Random<float>{}(i); }
};

void vary_occupancy(Lesson& lesson, std::size_t n) {
  Table table{.title = "Loads per thread, and warps per SM", .size = concat(n), .id = "loads"};
  const Measurement copy = measure_memcpy(2 * sizeof(float) * n, lesson.settings());
  table.add("memcpy", copy);
  const DeviceArray<float> in(n), out(n);
  fill(in.span(), Random<float>{});
  const Work work{.bytes_read = in.bytes(), .bytes_written = out.bytes()};
  const int most_warps = lesson.device().threads_per_sm / 32;
  const auto add = [&](const char* loads, decltype(&twice) kernel, int warps) {
    const int blocks = warps / 4 * lesson.device().multiprocessors;  // A block has four warps.
    const Launch launch = [&] { kernel<<<blocks, 128>>>(in.data(), out.data(), n); };
    table
        .add(concat(loads, ", ", warps == most_warps ? "all" : concat(warps), " warps"),
             measure(launch, work, lesson.settings(), matches(out.span(), TwiceRandom{})))
        .with("occupancy %", 100.0 * warps / most_warps);
  };
  for (const int warps : {4, 8, 16, most_warps}) add("1 load", twice, warps);
  for (const int warps : {4, 8, 16}) add("16 loads", twice_with_16_loads, warps);
  lesson.show(table);

  const std::string small_size = reason::small_size(copy);
  lesson.claim({.text = "With one load in flight per thread, a kernel needs high occupancy.",
                .held = table.speedup("1 load, all warps", "1 load, 4 warps") > 1.5,
                .evidence = table.versus("1 load, 4 warps", "1 load, all warps"),
                .id = "one-load-needs-occupancy",
                .unless = small_size});
  lesson.claim(
      {.text = "With 16 loads in flight per thread, 8 warps per SM reach 90% of that speed.",
       .held = table.speedup("16 loads, 8 warps", "1 load, all warps") > 0.9,
       .evidence = table.versus("16 loads, 8 warps", "1 load, all warps"),
       .id = "many-loads-need-less",
       .unless = small_size});
}

void run_experiments(Lesson& lesson) {
  calculate_occupancy(lesson);
  if (!lesson.gpu_for("loads in flight, register spills and warp divergence")) return;
  compare_with_api(lesson);
  vary_occupancy(lesson, usual_count(lesson, 2 * sizeof(float)));
  force_occupancy(lesson);
  vary_divergence(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "15-occupancy",
              .question = "What block size should I use?",
              .size = "floats for the memory-bound kernels",
              .repeats = true},
             argc, argv, run_experiments);
}
