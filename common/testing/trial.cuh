// One size of a problem and its expected output. The checks and the graders both use it.
#pragma once

#include <cstring>

#include "stopwatch/verify/guarded.cuh"

namespace testing {

// True when the kernels are built for the CPU emulator, which checks them without a GPU.
#ifdef STOPWATCH_EMULATOR
inline constexpr bool on_emulator = true;
using emulator::trying;
#else
inline constexpr bool on_emulator = false;
inline std::string trying;  // The size under test.
#endif

struct Failure {
  std::string text{};  // Empty if nothing failed.
  cudaError_t status = cudaSuccess;
  bool wrote_outside = false;   // The output is correct, but a guard zone was overwritten.
  bool left_unwritten = false;  // The first wrong element was never written.
};

template <class T>
struct Trial {
  std::string size{};  // The name of this size in a failure message.
  std::vector<T> expected{};
  std::size_t cols = 0;            // The columns of the output, if it is a matrix.
  std::size_t offset = 0;          // Elements from an aligned address to the output.
  bool too_long_for_host = false;  // If set, the emulator checks only the launch limits.

  // Runs launch(out), and returns what is wrong with its output.
  template <class Launcher>
  [[nodiscard]] Failure failure(const Launcher& launch) const {
    trying = size;
    Failure found;
    try {
      const stopwatch::GuardedOutput<T> out = poisoned_output();
      const bool has_run = run([&] { launch(out.data()); });
      stopwatch::finish_launches();
      if (has_run) found.text = expected.empty() ? out.guard_fault() : out.fault(expected, cols);
      if (!found.text.empty()) find_cause(out.to_host(), found);
    } catch (const stopwatch::CudaError& error) {
      found = {.text = error.what(), .status = error.status};
    }
    if (!found.text.empty()) found.text = "at " + size + ": " + found.text;
    return found;
  }

  // The same, as a message. It is empty if the output is correct.
  template <class Launcher>
  [[nodiscard]] std::string fault(const Launcher& launch) const {
    return failure(launch).text;
  }

 private:
  [[nodiscard]] stopwatch::GuardedOutput<T> poisoned_output() const {
    stopwatch::GuardedOutput<T> out(expected.size(), offset);
    if constexpr (std::is_integral_v<T>) out.poison(expected);
    return out;
  }

  void find_cause(const std::vector<T>& output, Failure& found) const {
    const auto wrong =
        std::mismatch(output.begin(), output.end(), expected.begin(), stopwatch::Tolerance{}).first;
    found.wrote_outside = wrong == output.end();
    if (found.wrote_outside) return;
    const T before = poisoned_output().to_host()[wrong - output.begin()];
    found.left_unwritten = std::memcmp(static_cast<const void*>(&before),
                                       static_cast<const void*>(&*wrong), sizeof(T)) == 0;
  }

  template <class Code>
  [[nodiscard]] bool run(const Code& code) const {
#ifdef STOPWATCH_EMULATOR
    const emulator::LimitsOnly scope(too_long_for_host);
#endif
    code();
    return !(on_emulator && too_long_for_host);
  }
};

// The first error that fault_at(size) reports for these sizes, or an empty string.
template <class Size, class FaultAt>
std::string first_fault(const std::vector<Size>& sizes, const FaultAt& fault_at) {
  for (const Size& size : sizes) {
    if (std::string fault = fault_at(size); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace testing
