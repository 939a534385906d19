// Facts about the current GPU, and its free memory.
#pragma once

#include "stopwatch/core/errors.cuh"

namespace stopwatch {

// True when the kernels are built for the CPU emulator, to be checked without a GPU.
#ifdef STOPWATCH_EMULATOR
inline constexpr bool on_emulator = true;
#else
inline constexpr bool on_emulator = false;
#endif
inline constexpr bool on_host = on_emulator;  // Its released name.

struct Device {
  std::string name{};
  double peak_gbps = no_figure;  // Unknown for a GPU that shares the host's memory.
  std::size_t l2_bytes = 0;
  int multiprocessors = 0;
  double driver_start_us = no_figure;  // What opening it cost, once in this process.
  double context_us = no_figure;
};

// The whole bus moves twice in each cycle of the memory's clock.
constexpr double memory_peak_gbps(double clock_mhz, int bus_bits) {
  return 2 * (clock_mhz * 1e6) * bus_bits / 8 / 1e9;
}

int current_device_index();
int device_attribute(cudaDeviceAttr which);
Device current_device();

std::size_t free_device_bytes();
void require_device_memory(std::uint64_t bytes);  // Throws if less than that is free.

// A working set far above the L2 that is quick to run and leaves room on a small GPU.
std::size_t large_working_set_bytes();

}  // namespace stopwatch
