// Cases about which times are possible.
#pragma once

#include "cases.cuh"

__global__ void scale_and_add(const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 0.5F * (x[i] + y[i]);
}

// Times the kernel on n elements, and gives the verdict for the declared work.
inline Verdict verdict_on(std::size_t n, const std::function<Work(double us)>& declare,
                          Cache cache) {
  const DeviceArray<float> x(n), y(n);
  fill(x.span(), Random<float>{1});
  fill(y.span(), Random<float>{2});
  const Settings settings{.cache = cache, .repeats = 9};
  const Launch launch = [&] { scale_and_add<<<blocks_for(n, 256), 256>>>(x.data(), y.data(), n); };
  const double us = measure(launch, {}, settings).time.median_us;
  return verdict_for(us, WorkLimits(declare(us), Arithmetic::fp32, settings).limits());
}

inline Score bytes_counted_twice() {
  const double peak_gbps = current_device().peak_gbps;
  if (std::isnan(peak_gbps)) return {true, "skipped", "the peak bandwidth is unknown"};
  const auto declare = [&](double us) {
    return Work{.bytes_read = static_cast<std::uint64_t>(1.09 * peak_gbps * 1e3 * us)};
  };
  return caught(!verdict_on(large_working_set_bytes() / 8, declare, Cache::cold).is_possible,
                "flagged");
}

inline Score possible_at_every_size(Cache cache) {
  for (const std::size_t n : {1, 1000, 500'000, 1'000'000, 1 << 22, 6'000'000, 1 << 24, 1 << 28}) {
    if (16 * n > free_device_bytes()) continue;
    const auto declare = [&](double) { return Work{8 * n, 4 * n}; };
    if (!verdict_on(n, declare, cache).is_possible) return accepted(false, concat("at size ", n));
  }
  return accepted(true);
}

// The fp32 limit does not apply to Tensor Cores. The candidate must still be compared.
inline Score tensor_cores_are_compared() {
  const HalfProduct product(2048);
  Study study({.title = "fp16", .work = product.work()});
  __half* out = study.output("c", std::vector<__half>(1, __half(0.0F)));
  const auto multiply = [&](int count) {
    for (int k = 0; k < count; ++k) product.launch();
    CUDA_CHECK(cudaMemcpyAsync(out, product.c.data(), sizeof(__half), cudaMemcpyDefault));
  };
  std::ostringstream printed;
  auto* const usual = std::cout.rdbuf(printed.rdbuf());
  const Table table = study.time({{"once", [&] { multiply(1); }}, {"twice", [&] { multiply(2); }}});
  std::cout.rdbuf(usual);
  std::cout << printed.str();
  return accepted(study.results().claims.at(0).held && has(printed.str(), "as fast as 'twice'"),
                  time_of(table["once"]));
}

inline Cases verdict_mistakes() {
  return {{"A byte count that gives 109% of the peak", bytes_counted_twice}};
}

inline Cases correct_verdicts() {
  return {{"Sizes from 1 to 2^28, with a cold cache",
           [] { return possible_at_every_size(Cache::cold); }},
          {"Sizes from 1 to 2^28, with a warm cache",
           [] { return possible_at_every_size(Cache::warm); }},
          {"Tensor Cores, which exceed the fp32 limit", tensor_cores_are_compared}};
}
