#include "stopwatch/core/device.cuh"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/host.hpp"

namespace stopwatch {
namespace {

cudaDeviceProp device_properties() {
  cudaDeviceProp facts{};
  STOPWATCH_CHECK(cudaGetDeviceProperties(&facts, current_device_index()));
  return facts;
}

}  // namespace

Device current_device() {
  const cudaDeviceProp facts = device_properties();
  const double clock_mhz = device_attribute(cudaDevAttrMemoryClockRate) / 1e3;
  const double peak_gbps = memory_peak_gbps(clock_mhz, facts.memoryBusWidth);
  int driver_cuda = 0;
  STOPWATCH_CHECK(cudaDriverGetVersion(&driver_cuda));
  return {.name = facts.name,
          .peak_gbps = facts.integrated == 0 && peak_gbps > 0 ? peak_gbps : no_figure,
          .l2_bytes = static_cast<std::size_t>(facts.l2CacheSize),
          .multiprocessors = facts.multiProcessorCount,
          .driver = detail::driver_version(),
          .driver_cuda = driver_cuda,
          .rated_mhz = device_attribute(cudaDevAttrClockRate) / 1e3,
          .threads_per_sm = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .bus_bits = facts.memoryBusWidth,
          .copy_engines = device_attribute(cudaDevAttrAsyncEngineCount),
          .wddm = uses_wddm()};
}

bool detail::has_wsl_gpu(const std::string& root) {
  std::error_code ignored;
  return std::filesystem::exists(root + "/dev/dxg", ignored);
}

bool uses_wddm() {
#ifdef _WIN32
  return device_attribute(cudaDevAttrTccDriver) == 0;
#else
  return detail::has_wsl_gpu() || std::getenv("WSL_DISTRO_NAME") != nullptr;
#endif
}

std::size_t detail::usable_bytes(const MemoryFacts& facts) {
  constexpr std::size_t wddm_reserve_bytes = 128 << 20;
  const std::size_t free = facts.reported_free_bytes;
  if (facts.is_wddm) return free - std::min(free, wddm_reserve_bytes);
  return facts.is_integrated ? facts.available_host_bytes.value_or(free) : free;
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  STOPWATCH_CHECK(cudaMemGetInfo(&free, &total));
  return detail::usable_bytes({.reported_free_bytes = free,
                               .is_wddm = uses_wddm(),
                               .is_integrated = device_properties().integrated != 0,
                               .available_host_bytes = detail::available_host_bytes()});
}

void require_device_memory(std::uint64_t bytes, const std::string& user) {
  if (const std::size_t free = free_device_bytes(); bytes > free) {
    throw std::runtime_error(
        concat("too little GPU memory: ", user, " needs ", bytes_text(bytes), ", but only ",
               bytes_text(free),
               " is free. Use a smaller size, or close other programs that use the GPU"));
  }
}

std::size_t pinnable_bytes(std::size_t bytes) {
  for (;; bytes /= 2) {
    void* memory = nullptr;
    const cudaError_t pinning = cudaMallocHost(&memory, bytes);
    if (pinning == cudaErrorMemoryAllocation && bytes > 1 << 20) {
      cudaGetLastError();
      continue;
    }
    require_pinned(pinning, bytes);
    STOPWATCH_CHECK(cudaFreeHost(memory));
    return bytes;
  }
}

void require_pinned(cudaError_t pinning, std::size_t bytes) {
  if (pinning != cudaErrorMemoryAllocation) return STOPWATCH_CHECK(pinning);
  cudaGetLastError();
  throw std::runtime_error(
      concat("too little pinned host memory: the driver refused to pin ", bytes_text(bytes),
             ". Use a smaller size. WSL allows less pinned memory than Linux"));
}

std::size_t large_working_set_bytes() {
  const std::size_t l2_bytes = device_attribute(cudaDevAttrL2CacheSize);
  const std::size_t wanted = std::clamp<std::size_t>(16 * l2_bytes, 256 << 20, 1024 << 20);
  return std::min(wanted, free_device_bytes() / 2);
}

}  // namespace stopwatch
