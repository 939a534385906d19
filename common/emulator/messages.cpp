// What the emulator says about itself, and where it was when it had to stop.
#include <cstdio>
#include <cstdlib>

#include "launch.hpp"
#include "testing/trying.hpp"

namespace emulator {
namespace {

void say_where() {
  std::printf("Stopped");
  if (!testing::trying.empty()) std::printf(" at %s", testing::trying.c_str());
  if (running != nullptr) {
    std::printf(", in the kernel %s, block (%u, %u, %u), thread (%u, %u, %u)", running->kernel,
                blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
  }
  std::printf(":\n");
  std::fflush(stdout);
}

[[noreturn]] void cannot_run(const std::string& what) {
  stop("The emulator cannot run " + what + ". It needs a GPU.", 77);
}

}  // namespace

void stop(const std::string& why, int exit_code) {
  say_where();
  std::puts(why.c_str());
  std::fflush(stdout);
  std::_Exit(exit_code);
}

void inline_ptx(const std::string& text) {
  if (!text.starts_with("\"prefetch")) cannot_run("the PTX " + text);
}

bool has_sanitizers() { return STOPWATCH_SANITIZERS; }

const char* notice() {
  return "On the CPU emulator: kernels run one thread at a time, and are never timed. It cannot "
         "see\n"
         "  races that this order hides, a host pointer used on the device, missing "
         "synchronization\n"
         "  between streams, or what only nvcc or a GPU would do.\n"
#if STOPWATCH_SANITIZERS
         "  AddressSanitizer and UndefinedBehaviorSanitizer are on.\n";
#else
         "  With no sanitizers, it also misses out-of-bounds reads and misaligned accesses.\n";
#endif
}

}  // namespace emulator

long long clock64() { emulator::cannot_run("clock64()"); }

// The sanitizers call these. Their own stacks for locals would not follow a change of fiber.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __asan_on_error() { emulator::say_where(); }
extern "C" void __ubsan_on_report() { emulator::say_where(); }
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:detect_stack_use_after_return=0:print_legend=0";
}
// NOLINTEND(bugprone-reserved-identifier)
