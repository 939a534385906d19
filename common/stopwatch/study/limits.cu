#include "stopwatch/core/probes.cuh"
#include "stopwatch/study/limits.cuh"
#include "stopwatch/timing/sampling.cuh"

namespace stopwatch {
namespace {

constexpr int chains = 8, steps = 1024;

Work work_of(std::size_t threads) { return {.operations = threads * chains * steps * 2}; }

// The chains of multiply-adds are independent. The store stops the compiler from removing them.
template <class T>
__global__ void multiply_add(T plus, T* sums) {
  T x[chains];
  for (int k = 0; k < chains; ++k) x[k] = plus * static_cast<T>(threadIdx.x + k) / 64;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    for (T& one : x) one = one * one + plus;
  }
  T sum = 0;
  for (const T one : x) sum += one;
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

template <class T>
Measurement measure_multiply_adds(T plus, const Settings& settings) {
  constexpr unsigned threads = 256;
  const unsigned blocks = 48 * device_attribute(cudaDevAttrMultiProcessorCount);
  const DeviceArray<T> sums(std::size_t{blocks} * threads);
  return measure([&] { multiply_add<<<blocks, threads, 0, settings.stream>>>(plus, sums.data()); },
                 work_of(sums.size()), settings);
}

// Returns the time that `operations` would take at the throughput of `roof`.
double time_at_rate_us(std::uint64_t operations, const Measurement& roof) {
  const double share = static_cast<double>(operations) / static_cast<double>(roof.work.operations);
  return roof.floor_us + share * (roof.time.median_us - roof.floor_us);
}

}  // namespace

Measurement measure_launches(int count, const Settings& settings) {
  const Launch launch = [&] {
    for (int k = 0; k < count; ++k) empty_kernel<<<1, 1, 0, settings.stream>>>();
  };
  return measure(launch, {}, settings);
}

Measurement measure_arithmetic(Arithmetic kind, const Settings& settings) {
  if (kind == Arithmetic::fp16 || kind == Arithmetic::bf16) {
    return detail::measure_tensor_cores(kind, settings);
  }
  if (kind == Arithmetic::int32) return measure_multiply_adds(12'345U, settings);
  if (kind == Arithmetic::fp64) return measure_multiply_adds(0.1, settings);
  return measure_multiply_adds(0.1F, settings);
}

// If the copy does not fit in device memory, a smaller copy is measured and its time is scaled up.
WorkLimits::WorkLimits(const Work& work, Arithmetic kind, const Settings& settings,
                       std::optional<OwnLimit> own)
    : work_(work), kind_(kind), settings_(settings), own_(std::move(own)) {
  settings_.reset = {};  // It belongs to the user's data.
  if (own_) return;
  const std::size_t free = free_device_bytes(), flush = detail::flush_bytes(settings);
  const std::size_t room = free > flush ? free - flush : free;
  const std::uint64_t bytes = std::min<std::uint64_t>(work.bytes(), room / 2);
  if (bytes > 0) copy_ = measure_memcpy(bytes, settings_);
  if (work.operations > 0) arithmetic_ = measure_arithmetic(kind, settings_);
}

Limits WorkLimits::limits(int launches, cudaStream_t stream) const {
  Settings on_stream = settings_;
  on_stream.stream = stream;
  on_stream.sustained_seconds = std::min(settings_.sustained_seconds, 0.1);
  const bool is_unknown = own_ && std::isnan(own_->us);
  const Measurement empty = is_unknown ? Measurement{} : measure_launches(launches, on_stream);
  Device device = current_device();
  // An integrated GPU has no known theoretical bandwidth. A copy reaches at least 2/3 of it.
  if (std::isnan(device.peak_gbps)) device.peak_gbps = 1.5 * copy_.gbps();
  const Cache cache = detail::cache_state(settings_);
  const int major = device_attribute(cudaDevAttrComputeCapabilityMajor);
  return {.floor_us = empty.floor_us,
          .launch_us = empty.time.median_us,
          .memory_us = static_cast<double>(work_.bytes()) / copy_.gbps() / 1e3,
          .arithmetic_us = time_at_rate_us(work_.operations, arithmetic_),
          .shortest_us = std::fmax(shortest_possible_us(work_, device, cache), 0.0),
          .own = own_.value_or(OwnLimit{}),
          .shortest_arithmetic_us = shortest_arithmetic_us(work_, kind_, device, major),
          .peak_us = time_at_peak_us(work_, device, cache)};
}

}  // namespace stopwatch
