// Finds the GPU, or says why there is none.
#pragma once

#include "stopwatch/core/device.cuh"
#include "stopwatch/core/host.hpp"

namespace stopwatch {

struct NoGpu : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The runtime reports a missing driver as an old one. Version 0 tells them apart.
inline std::string no_gpu_cause(cudaError_t status, int driver_version) {
  if (driver_version == 0 || status == cudaErrorStubLibrary) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return concat("the driver is too old: it serves CUDA ", version_text(driver_version),
                  ", and this was built with ", version_text(CUDART_VERSION),
                  ". Update the driver, or build with an older toolkit: CUDACXX=/its/bin/nvcc "
                  "cmake --fresh -S . -B build");
  }
  if (status == cudaErrorNoDevice) return "the driver sees no card (is CUDA_VISIBLE_DEVICES set?)";
  return explain(status);
}

// Makes this GPU the current one, or throws NoGpu.
inline Device open_device(int index) {
  int count = 0;
  cudaError_t status = cudaSuccess;
  const double driver_start_us = wall_us([&] { status = cudaGetDeviceCount(&count); });
  if (status == cudaSuccess && index >= count) {
    throw UsageError(concat("--device '", index, "': there is no such GPU. It takes ",
                            count > 1 ? "0 to " : "only ", count - 1, " on this machine"));
  }
  const double context_us = wall_us([&] {
    if (status == cudaSuccess) status = cudaSetDevice(index);  // Creates the context.
  });
  if (status != cudaSuccess) {
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);  // Stays 0 if this fails too.
    throw NoGpu(no_gpu_cause(status, driver_version));
  }
  Device device = current_device();
  device.driver_start_us = driver_start_us;
  device.context_us = context_us;
  return device;
}

}  // namespace stopwatch
