// The emulator's messages: its limits, and where it was when it had to stop.
#include <cstdio>
#include <cstdlib>

#include "launch.hpp"

namespace emulator {
namespace {

void print_location() {
  std::printf("Stopped");
  if (!trying.empty()) std::printf(" at %s", trying.c_str());
  if (running != nullptr) {
    std::printf(", in the kernel %s, block (%u, %u, %u), thread (%u, %u, %u)", running->kernel,
                blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
  }
  std::printf(":\n");
  std::fflush(stdout);
}

}  // namespace

void stop(const std::string& why, int exit_code) {
  print_location();
  std::puts(why.c_str());
  std::fflush(stdout);
  std::_Exit(exit_code);
}

void cannot_run(const std::string& what) {
  stop("The CPU emulator cannot run " + what + ". This code needs a GPU.", 77);
}

void inline_ptx(const std::string& text) {
  if (!text.starts_with("\"prefetch")) cannot_run("the PTX " + text);
}

bool has_sanitizers() { return STOPWATCH_SANITIZERS; }

const char* notice() {
  return "On the CPU emulator: kernels run one thread at a time, and no real time is measured.\n"
         "  It cannot detect some data races, a host pointer used on the device, missing\n"
         "  synchronization between streams, or errors that only nvcc or a GPU would report.\n"
#if STOPWATCH_SANITIZERS
         "  AddressSanitizer and UndefinedBehaviorSanitizer are on.\n";
#else
         "  The sanitizers are off, so it also misses out-of-bounds reads and misaligned "
         "accesses.\n";
#endif
}

}  // namespace emulator

long long clock64() { emulator::cannot_run("clock64()"); }

// The sanitizers call these functions. Detection of stack use after return is off, because it keeps
// local variables on a separate stack that would not follow a switch of fibers.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __asan_on_error() { emulator::print_location(); }
extern "C" void __ubsan_on_report() { emulator::print_location(); }
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:detect_stack_use_after_return=0:print_legend=0";
}
// NOLINTEND(bugprone-reserved-identifier)
