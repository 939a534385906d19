// What CUDA reports about the GPU, and the theoretical bandwidth that follows from it.
#pragma once

#include <cmath>

#include "stopwatch.cuh"

using namespace stopwatch;

inline void show_device(Lesson& lesson) {
  const Device& gpu = lesson.device();
  const double clock_mhz = device_attribute(cudaDevAttrMemoryClockRate) / 1e3;
  const int bus_bits = device_attribute(cudaDevAttrGlobalMemoryBusWidth);
  const std::string theoretical = std::isnan(gpu.peak_gbps)
                                      ? "unknown: this GPU shares the host's memory"
                                      : concat("2 x ", clock_mhz, " MHz x ", bus_bits,
                                               " bits / 8 = ", fixed(gpu.peak_gbps, 0), " GB/s");
  std::ostringstream text;
  text << "Device properties"
       << "\n  compute capability     " << device_attribute(cudaDevAttrComputeCapabilityMajor)
       << '.' << device_attribute(cudaDevAttrComputeCapabilityMinor)                      //
       << "\n  SMs                    " << gpu.multiprocessors                            //
       << "\n  free memory            " << bytes_text(free_device_bytes())                //
       << "\n  L2 cache               " << bytes_text(gpu.l2_bytes)                       //
       << "\n  copy engines           " << device_attribute(cudaDevAttrAsyncEngineCount)  //
       << "\n  theoretical bandwidth  " << theoretical << '\n';
  lesson.print(text.str());
}
