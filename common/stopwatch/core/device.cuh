// The properties and the free memory of the current GPU.
#pragma once

#include <optional>

#include "stopwatch/core/errors.cuh"

namespace stopwatch {

struct Device {
  std::string name{};
  double peak_gbps = no_figure;  // Theoretical bandwidth. Unknown for an integrated GPU.
  std::size_t l2_bytes = 0;
  int multiprocessors = 0;
  double driver_start_us = no_figure;  // Driver initialization time, once per process.
  double context_us = no_figure;       // Context creation time, once per process.
  std::string driver{};                // The driver's version. Empty without NVML.
  int driver_cuda = 0;                 // The latest CUDA version that it supports: 13000 is 13.0.
  double rated_mhz = no_figure;  // The SM clock in the specification. A GeForce can run faster.
  int threads_per_sm = 0;
  int bus_bits = 0;
  int copy_engines = 0;
  bool wddm = false;  // See uses_wddm().
};

Device current_device();

// True if the GPU runs under the Windows Display Driver Model (WDDM), as it also does in WSL.
bool uses_wddm();

// The device memory that this program can still use. See detail::usable_bytes.
std::size_t free_device_bytes();

// Throws if fewer bytes are free. The message names `user` as what needs them.
void require_device_memory(std::uint64_t bytes, const std::string& user = "this size");

// Returns `bytes` if that much host memory can be pinned. Otherwise it tries half as much, and so
// on. WSL allows only a limited amount.
std::size_t pinnable_bytes(std::size_t bytes);

// Throws if `pinning`, the status of cudaMallocHost, is an error.
void require_pinned(cudaError_t pinning, std::size_t bytes);

// Returns a data size that is much larger than the L2 cache, but still fits on a small GPU.
std::size_t large_working_set_bytes();

namespace detail {

// WSL reaches the GPU through the file /dev/dxg, also in a container. Tests pass another `root`.
bool has_wsl_gpu(const std::string& root = "");

struct MemoryFacts {
  std::size_t reported_free_bytes = 0;  // By cudaMemGetInfo.
  bool is_wddm = false;
  bool is_integrated = false;
  std::optional<std::uint64_t> available_host_bytes{};
};

// When device memory is almost full, WDDM places new data in host memory and reports no error.
// Kernels then access it over PCIe. So under WDDM, the last 128 MiB do not count as free.
// An integrated GPU uses the host's memory. There, cudaMemGetInfo leaves out the page cache.
std::size_t usable_bytes(const MemoryFacts& facts);

}  // namespace detail
}  // namespace stopwatch
