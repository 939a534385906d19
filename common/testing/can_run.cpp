// The part of skipping.hpp that is built twice: for the GPU, and for the emulator.
#include "skipping.hpp"
#include "stopwatch/core/open_device.hpp"

bool testing::can_run(std::size_t device_bytes) {
  try {
    stopwatch::open_device(0);
    if (device_bytes > std::size_t{4} << 30 &&
        stopwatch::device_attribute(cudaDevAttrKernelExecTimeout) != 0) {
      // A GPU that drives a display limits kernel run time, and this much data could exceed that.
      skip("a GPU with no kernel time limit (no display attached)");
      return false;
    }
    if (stopwatch::free_device_bytes() >= device_bytes) return true;
    skip(stopwatch::bytes_text(device_bytes) + " of free GPU memory");
  } catch (const stopwatch::NoGpu& cause) {
    skip(stopwatch::concat("a GPU, because ", cause.what()));
  }
  return false;
}

bool testing::can_see_faults() {
#ifdef STOPWATCH_EMULATOR
  if (!emulator::has_sanitizers()) skip("a compiler with sanitizers");
  return emulator::has_sanitizers();
#else
  return true;
#endif
}
