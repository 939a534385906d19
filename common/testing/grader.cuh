// Judges an exercise: first whether it is right, then its speed beside the solution's. It stops at
// the first shortfall, with the hint for it.
#pragma once

#include "stopwatch/core/grid.hpp"
#include "stopwatch/timing/measure.cuh"
#include "stopwatch/verify/verify.cuh"
#include "trial.cuh"

namespace testing {

// What to say of a kernel that is right and too slow.
struct SpeedHints {
  std::string when_far{};   // Below `near_percent` of the solution's speed.
  std::string when_near{};  // Above it. If this is empty, the first serves for both.
  double near_percent = 60;
  double pass_percent = 90;
};

// A reading of work whose true figure is known.
struct Reading {
  double found = 0;
  double known = 0;
  std::string unit{};
  double allowed_percent = 5;
};

class Grader {
 public:
  explicit Grader(bool grades_solution) : grades_solution_(grades_solution) {}

  // The function to grade: the reader's, or with --solution the solution's.
  template <class Function>
  Function* pick(Function* readers, Function* solutions) const {
    return grades_solution_ ? solutions : readers;
  }

  // Whether there is a GPU. If not, it lists `what` as not judged.
  bool gpu_for(const std::string& what);

  // `fault` is what was wrong, or empty. A fault that CUDA or a guard zone explains has its own
  // hint.
  void require(const std::string& what, const std::string& fault, const std::string& hint);

  // A busy machine can spoil a reading, so it has three tries.
  void require_near(const std::string& what, const std::function<Reading()>& read,
                    const std::string& hint);

  // A Problem is a Trial with its `work`, and a launch(function, out) that calls the function on
  // it.
  template <class Problem, class Size, class Function>
  void require_right(const std::string& what, const std::vector<Size>& sizes, Function* function,
                     const std::string& hint) {
    require(what,
            first_fault(sizes, [&](const Size& size) { return fault_in(Problem(size), function); }),
            hint);
  }

  template <class Problem, class Function>
  void race(const Problem& problem, Function* yours, Function* solution, const SpeedHints& hints) {
    require("right at " + problem.size, fault_in(problem, yours),
            "It is right on small sizes. Does an index overflow, or do threads race?");
    using Element = typename decltype(problem.expected)::value_type;
    const stopwatch::GuardedOutput<Element> out(problem.expected.size(), problem.offset);
    race_by_events(
        problem.size, problem.work, [&] { problem.launch(yours, out.data()); },
        [&] { problem.launch(solution, out.data()); }, hints);
  }

  void require_speed(const std::string& size, const stopwatch::Measurement& yours,
                     const stopwatch::Measurement& solution, const SpeedHints& hints);

 private:
  void race_by_events(const std::string& size, const stopwatch::Work& work,
                      const stopwatch::Launch& yours, const stopwatch::Launch& solution,
                      const SpeedHints& hints);

  template <class Problem, class Function>
  static std::string fault_in(const Problem& problem, Function* function) {
    return problem.fault([&](auto* out) { problem.launch(function, out); });
  }

  bool grades_solution_;
};

// Queues GPU work that takes `us`. On the emulator it takes no time, but must still be waited for.
void launch_known_work(double us, cudaStream_t stream = nullptr);

// What events read for that work, less their floor.
double read_known_work_us(double us);

// A grader's whole main(). Its last line starts with "Verdict: ", and it returns 0 if the exercise
// passed, 1 if it fell short, 2 for bad usage, 3 with no GPU, and 77 if the emulator found no
// error.
int grade(int argc, const char* const* argv, const std::function<void(Grader&)>& judge);

}  // namespace testing
