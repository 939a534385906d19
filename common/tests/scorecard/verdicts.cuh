// Cases about a study's verdicts: which times are possible, and what makes a time slow.
#pragma once

#include "cases.cuh"

__global__ void scale_and_add(const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 0.5F * (x[i] + y[i]);
}

// Times `launch` with timer.cuh, and prints the bandwidth for `bytes`.
inline Outcome with_bandwidth(const Launch& launch, std::size_t bytes, Cache cache = Cache::cold) {
  return attempt([&] {
    const Timing time = time_kernel(launch, cache);
    std::cout << bandwidth_gbps(bytes, time) << " GB/s\n";
    return Outcome{time.median_us};
  });
}

// Times the kernel on n elements, and judges the declared work. An impossible time is refused.
inline Outcome judge(Timer timer, std::size_t n, const std::function<Work(double us)>& declare,
                     Cache cache = Cache::cold) {
  const DeviceArray<float> x(n), y(n);
  fill(x.span(), Random<float>{1});
  fill(y.span(), Random<float>{2});
  const Settings settings{.cache = cache, .repeats = 9};
  const Launch launch = [&] { scale_and_add<<<blocks_for(n, 256), 256>>>(x.data(), y.data(), n); };
  const double us = measure(launch, {}, settings).time.median_us;
  if (timer == Timer::header) return with_bandwidth(launch, declare(us).bytes(), cache);
  const Verdict verdict =
      verdict_for(us, WorkLimits(declare(us), Arithmetic::fp32, settings).limits());
  return {verdict.is_possible ? us : no_figure, verdict.text};
}

inline Score count_above_peak(Timer timer, double share, std::size_t n) {
  const double peak_gbps = current_device().peak_gbps;
  if (std::isnan(peak_gbps)) return {true, "skipped", "the peak bandwidth is unknown"};
  const auto declare = [&](double us) {
    return Work{.bytes_read = static_cast<std::uint64_t>(share * peak_gbps * 1e3 * us)};
  };
  const Outcome outcome = judge(timer, n, declare);
  return timer == Timer::header ? flagged(outcome, "above the theoretical bandwidth")
                                : refused(outcome, "limit allows");
}

inline Score count_overflowed(Timer timer) {
  const auto declare = [](double) { return Work{static_cast<std::uint64_t>(INT32_MIN)}; };
  return refused(judge(timer, 1 << 24, declare), timer == Timer::header ? "overflow" : "allows");
}

inline Score count_for_too_little_work(Timer timer) {
  const auto declare = [](double) { return Work{1 << 28}; };
  return refused(judge(timer, 1, declare), timer == Timer::header ? "impossible" : "allows");
}

inline Score possible_at_every_size(Timer timer, Cache cache) {
  for (const std::size_t n : {1, 1000, 500'000, 1'000'000, 1 << 22, 6'000'000, 1 << 24, 1 << 28}) {
    if (16 * n > free_device_bytes()) continue;
    const auto declare = [&](double) { return Work{8 * n, 4 * n}; };
    if (std::isnan(judge(timer, n, declare, cache).us))
      return accepted(false, concat("at size ", n));
  }
  return accepted(true);
}

struct Studied {
  Table table;
  std::string text;  // What the study printed.
};

inline Studied time_and_read(Study& study, const std::vector<Candidate>& candidates) {
  Studied result;
  {
    const Capture printed(std::cout);
    result.table = study.time(candidates);
    result.text = printed.text();
  }
  std::cout << result.text;
  return result;
}

inline std::string time_of(const Row& row) { return time_text(row.time.median_us); }

inline bool is_queried(const Studied& result) { return has(result.text, "Check the byte count"); }

template <bool stores>
__global__ void repeat_multiply_add(float* out, int steps) {
  auto x = static_cast<float>(threadIdx.x);
  for (int k = 0; k < steps; ++k) x = fmaf(x, 0.5F, 1);
  if (stores) out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

inline Score arithmetic_removed(Timer timer) {
  constexpr std::size_t n = 1 << 20, steps = 80'000;
  if (timer == Timer::header) {
    const Writer<float> dead = [](float* out) {
      repeat_multiply_add<false><<<n / 256, 256>>>(out, steps);
    };
    return refused(verify_with<float>(timer, {std::vector<float>(n, 2)}, {dead}), "is nan");
  }
  Study study({.title = "peak", .work = {.operations = 2 * steps * n}});
  auto* out = study.unverified_output<float>("out", n);
  const auto [table, text] = time_and_read(
      study, {{"dead", [&] { repeat_multiply_add<false><<<n / 256, 256>>>(out, steps); }},
              {"stored", [&] { repeat_multiply_add<true><<<n / 256, 256>>>(out, steps); }}});
  return caught(table["dead"].impossible && has(text, "removed") && !has(text, "as fast as") &&
                    table["stored"].note == "arithmetic",
                "refused", time_of(table["dead"]));
}

// A study of out[i] = 2 * in[i], with the given counts.
inline Studied doubling_counted_as(const Work& work, std::size_t n) {
  Study study({.title = "doubling", .work = work});
  const float* in = study.input(std::vector<float>(n, 1));
  float* out = study.output("out", std::vector<float>(n, 2));
  return time_and_read(study, {{"it", [&] { launch_doubling(in, out, n); }}});
}

inline Score count_just_above_peak(Timer timer) {
  const std::size_t n = large_working_set_bytes() / 32;
  if (timer == Timer::header) return count_above_peak(timer, 1.08, n);
  const Device gpu = current_device();
  if (std::isnan(gpu.peak_gbps)) return {true, "skipped", "the peak bandwidth is unknown"};
  const double us = doubling_counted_as({4 * n, 4 * n}, n).table.us("it");
  const auto half = static_cast<std::uint64_t>(1.08 * gpu.peak_gbps * 1e3 * us / 2);
  const Studied result = doubling_counted_as({half, half}, n);
  return caught(result.table["it"].note != "memory" && !has(result.text, "-bound"), "refused");
}

inline Score elements_as_bytes(Timer timer) {
  if (timer == Timer::header) return not_checked("the sizes of the inputs");
  const std::size_t n = large_working_set_bytes() / 32;
  const Studied result = doubling_counted_as({n, n}, n);
  return caught(is_queried(result) && !has(result.text, "slower than"), "refused");
}

// Doubles the first eighth of the input, `passes` times.
inline Score doubles_a_part(Timer timer, std::uint64_t passes) {
  const std::size_t n = 1 << 18;
  const Work work{.bytes_read = 4 * n * passes,
                  .bytes_written = 4 * n * passes,
                  .footprint = passes > 1 ? 8 * n : 0};
  Study study({.title = "a part", .work = work});
  const float* in = study.input(std::vector<float>(8 * n, 1));
  float* out = study.output("out", std::vector<float>(n, 2));
  const Launch launch = [&] {
    for (std::uint64_t k = 0; k < passes; ++k) launch_doubling(in, out, n);
  };
  if (timer == Timer::header) return accepted(with_bandwidth(launch, work.bytes()));
  const Studied result = time_and_read(study, {{"it", launch, nullptr, static_cast<int>(passes)}});
  const Row& row = result.table["it"];
  return accepted(!row.impossible && !is_queried(result) && (passes > 1 || !row.note.empty()),
                  time_of(row));
}

__global__ void count_in_bins(const std::uint8_t* values, std::size_t n, unsigned* bins) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    atomicAdd(&bins[values[i]], 1);
  }
}

// A histogram on global atomics. Each candidate has one of these numbers of blocks per SM.
inline Studied histograms(const std::vector<unsigned>& blocks_per_sm) {
  const std::vector<std::uint8_t> values = random_values<std::uint8_t>(1 << 23, 1);
  std::vector<unsigned> expected(256);
  for (const std::uint8_t value : values) ++expected[value];
  Study study({.title = "histogram", .work = {.bytes_read = values.size()}}, {.repeats = 5});
  const std::uint8_t* in = study.input(values);
  unsigned* bins = study.in_place("bins", std::vector<unsigned>(256), expected);
  std::vector<Candidate> candidates;
  for (const unsigned each : blocks_per_sm) {
    const unsigned blocks = each * current_device().multiprocessors;
    candidates.push_back({concat(each, " per SM"), [&, blocks] {
                            count_in_bins<<<blocks, 256>>>(in, values.size(), bins);
                          }});
  }
  return time_and_read(study, candidates);
}

// timer.cuh gives no advice, so it only has to give a time.
inline Score header_times_histogram(unsigned blocks_per_sm) {
  const DeviceArray<std::uint8_t> in(random_values<std::uint8_t>(1 << 23, 1));
  const DeviceArray<unsigned> bins(256);
  const unsigned blocks = blocks_per_sm * current_device().multiprocessors;
  const Launch launch = [&] { count_in_bins<<<blocks, 256>>>(in.data(), in.size(), bins.data()); };
  return accepted(with_bandwidth(launch, in.bytes()));
}

inline Score header_times_product(int side) {
  const HalfProduct product(side);
  return accepted(with_bandwidth([&] { product.launch(); }, product.work().bytes()));
}

inline Score disproved_cause(Timer timer) {
  if (timer == Timer::header) return header_times_histogram(1);
  const auto [table, text] = histograms({1, 24});
  if (has(text, "CUPTI could not")) return {true, "skipped", "CUPTI cannot trace"};
  return accepted(table["1 per SM"].causes.empty() && has(text, "Small grid is not the cause"),
                  table.versus("1 per SM", "24 per SM"));
}

inline Score many_slow_candidates(Timer timer) {
  if (timer == Timer::header) return header_times_histogram(24);
  std::vector<unsigned> blocks_per_sm;
  for (unsigned k = 1; k <= 20; ++k) blocks_per_sm.push_back(24 * k);
  const std::string text = histograms(blocks_per_sm).text;
  const auto lines = std::ranges::count(text, '\n');
  const std::string command = "ncu --clock-control";
  return accepted(has(text, command) && text.find(command) == text.rfind(command) && lines < 160,
                  concat(lines, " lines"));
}

// One element of the result stands for the whole output. It is 0, because the input is all zeros.
inline Studied half_product_against(const HalfProduct& product, std::optional<OwnLimit> limit,
                                    Arithmetic kind = Arithmetic::fp32) {
  Study study(
      {.title = "fp16", .work = product.work(), .arithmetic = kind, .limit = std::move(limit)});
  __half* out = study.output("c", std::vector<__half>(1, __half(0.0F)));
  const auto multiply = [&](int count) {
    for (int k = 0; k < count; ++k) product.launch();
    CUDA_CHECK(cudaMemcpyAsync(out, product.c.data(), sizeof(__half), cudaMemcpyDefault));
  };
  return time_and_read(study, {{"once", [&] { multiply(1); }}, {"twice", [&] { multiply(2); }}});
}

inline Score library_near_own_limit(Timer timer) {
  if (timer == Timer::header) return header_times_product(4096);
  const HalfProduct product(4096);
  const double us = measure([&] { product.launch(); }, {}).time.median_us;
  const auto [table, text] = half_product_against(product, OwnLimit{"Tensor Core", 0.73 * us});
  return accepted(has(text, "Why is 'once' slow?") && table["once"].causes.empty());
}

inline Score matmul_shows_its_limit(Timer timer) {
  if (timer == Timer::header) return header_times_product(2048);
  const auto [table, text] = half_product_against(HalfProduct(2048), {});
  const std::size_t start = text.find("  once");
  const std::string line = text.substr(start, text.find('\n', start) - start);
  const bool has_only_spread = std::ranges::count(line, '%') == 1;
  return accepted(table["once"].note == "arithmetic" && has_only_spread);
}

// The fp32 limit does not apply to Tensor Cores. The candidate must still be compared.
inline Score tensor_cores_are_compared(Timer timer) {
  if (timer == Timer::header) return header_times_product(2048);
  const auto [table, text] = half_product_against(HalfProduct(2048), {});
  return accepted(!table["once"].impossible && has(text, "as fast as 'twice'"),
                  time_of(table["once"]));
}

inline Score tensor_cores_have_a_limit(Timer timer) {
  if (timer == Timer::header) return header_times_product(4096);
  const auto [table, text] = half_product_against(HalfProduct(4096), {}, Arithmetic::fp16);
  return accepted(has(text, "compute-bound") && has(text, "Why is 'twice' slow?") &&
                      !has(text, "Why is 'once' slow?"),
                  time_of(table["once"]));
}

inline Cases verdict_mistakes() {
  return {
      {"A byte count that gives 109% of the peak",
       [](Timer timer) { return count_above_peak(timer, 1.09, large_working_set_bytes() / 8); }},
      {"A byte count that overflowed an int", count_overflowed},
      {"256 MiB counted for a launch that does almost nothing", count_for_too_little_work},
      {"A byte count that gives 108%, on less data", count_just_above_peak},
      {"Elements that are given as bytes", elements_as_bytes},
      {"Arithmetic that the compiler removed", arithmetic_removed}};
}

inline Cases correct_verdicts() {
  return {{"Sizes from 1 to 2^28, with a cold cache",
           [](Timer timer) { return possible_at_every_size(timer, Cache::cold); }},
          {"Sizes from 1 to 2^28, with a warm cache",
           [](Timer timer) { return possible_at_every_size(timer, Cache::warm); }},
          {"Tensor Cores, which exceed the fp32 limit", tensor_cores_are_compared},
          {"Tensor Cores, against their own limit", tensor_cores_have_a_limit},
          {"A kernel that reads a part of its input",
           [](Timer timer) { return doubles_a_part(timer, 1); }},
          {"A kernel that reads its input 50 times",
           [](Timer timer) { return doubles_a_part(timer, 50); }},
          {"A small grid that more blocks do not speed up", disproved_cause},
          {"cuBLAS at 73% of a limit of the user's own", library_near_own_limit},
          {"A matrix multiplication, which needs little bandwidth", matmul_shows_its_limit},
          {"Twenty slow candidates, which share one ncu command", many_slow_candidates}};
}
