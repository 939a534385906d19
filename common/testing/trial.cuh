// One size of a problem with its right answer, for checks and for the graders of exercises.
#pragma once

#include "stopwatch/verify/guarded.cuh"
#include "trying.hpp"

namespace testing {

template <class T>
struct Trial {
  std::string size{};  // As a failure will name it.
  std::vector<T> expected{};
  std::size_t cols = 0;            // Of the output, if it is a matrix.
  std::size_t offset = 0;          // Of the output from a well-aligned address, in elements.
  bool too_long_for_host = false;  // Then the emulator only checks the launch's limits.

  // What is wrong with launch(out), or an empty string.
  template <class Launcher>
  [[nodiscard]] std::string fault(const Launcher& launch) const {
    trying = size;
    std::string found;
    try {
      stopwatch::GuardedOutput<T> out(expected.size(), offset);
      if constexpr (std::is_integral_v<T>) out.poison(expected);
      const bool has_run = run([&] { launch(out.data()); });
      stopwatch::finish_launches();
      if (has_run) found = out.fault(expected, cols);
    } catch (const stopwatch::CudaError& error) {
      found = error.what();
    }
    return found.empty() ? "" : "at " + size + ": " + found;
  }

 private:
  template <class Code>
  [[nodiscard]] bool run(const Code& code) const {
#ifdef STOPWATCH_EMULATOR
    const emulator::LimitsOnly scope(too_long_for_host);
#endif
    code();
    return !(stopwatch::on_emulator && too_long_for_host);
  }
};

// The first fault that fault_at(size) finds over these sizes, or an empty string.
template <class Size, class FaultAt>
std::string first_fault(const std::vector<Size>& sizes, const FaultAt& fault_at) {
  for (const Size& size : sizes) {
    if (std::string fault = fault_at(size); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace testing
