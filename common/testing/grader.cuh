// Grades an exercise. It checks the results first, and then compares the speed with the solution's.
// On the CPU emulator it uses a simulated clock or counts instead. It stops at the first failure,
// and prints the hint for that failure.
#pragma once

#include <set>

#include "stopwatch/core/grid.hpp"
#include "stopwatch/timing/measure.cuh"
#include "stopwatch/verify/verify.cuh"
#include "trial.cuh"

namespace testing {

// The hints for code that is correct but too slow.
struct SpeedHints {
  std::string when_far{};   // For less than `near_percent` of the solution's speed.
  std::string when_near{};  // For more than that. If this is empty, `when_far` is used.
  double near_percent = 60;
  double pass_percent = 90;
};

// A measurement of work whose true value is known.
struct Reading {
  double found = 0;
  double known = 0;
  std::string unit{};
  double allowed_percent = 5;
};

// Something that the emulator counted, for the reader's code and for the solution.
struct Count {
  std::string name{};
  std::size_t yours = 0, solution = 0, limit = 0;
  // No correct answer needs less. A lower count means that the emulator missed some of the work.
  std::size_t minimum = 0;
  std::string hint{};
};

// The memory accesses of some kernels.
struct Accesses {
  std::size_t sectors = 0, requests = 0;  // In global memory, with loads and stores added together.
  std::size_t bank_conflicts = 0;         // In shared memory.
  std::size_t stored_sectors = 0;
  std::size_t partial_sectors = 0;  // Those of which a warp writes only a part.
  // The requests that load from global or shared memory, and the sectors and passes that they need.
  std::size_t loads = 0, loaded_bytes = 0;
};

// The counts of a problem that is too large to run: one block of each kernel, times the blocks that
// have work.
struct Estimate : Accesses {
  std::size_t threads = 0;  // In the largest grid.
  std::size_t global_atomics = 0, shared_atomics = 0;
};

// The least that each long kernel must use of the GPU in emulator/model_gpu.hpp.
struct GridLimits {
  std::size_t sms = 40, warps_per_sm = 16;
  bool counts_shared_memory = false;  // Whether shared memory limits the blocks on an SM.
};

struct Transfers {
  std::size_t count = 0, bytes = 0;  // Between host and device, in both directions.
  std::size_t synchronizations = 0;
  std::size_t launches = 0;  // Host calls that launch a kernel or a graph.
  std::size_t global_atomics = 0;
  std::size_t copied_bytes = 0;  // By all copies, also those within the device.
};

class Grader {
 public:
  explicit Grader(bool grades_solution) : grades_solution_(grades_solution) {}

  // The function to grade: the reader's, or the solution's if --solution was given.
  template <class Function>
  Function* pick(Function* readers, Function* solutions) const {
    return grades_solution_ ? solutions : readers;
  }

  // A timing exercise calls this first. On the emulator it starts the simulated clock, and says so.
  void use_clock();

  // Returns whether there is a GPU. If there is none, `what` is reported as not judged, and the
  // exercise cannot pass.
  bool gpu_for(const std::string& what);

  // `error` describes what was wrong. It is empty if nothing was.
  void require(const std::string& what, const std::string& error, const std::string& hint);

  // A busy machine can disturb a measurement, so `read` gets three attempts.
  void require_near(const std::string& what, const std::function<Reading()>& read,
                    const std::string& hint);

  // A Problem is a Trial that also has `work` and launch(function, out), which calls the function.
  // A CUDA error, a missing write and a write outside the output have their own hints.
  template <class Problem, class Size, class Function>
  void require_right(const std::string& what, const std::vector<Size>& sizes, Function* function,
                     const std::string& hint) {
    for (const Size& size : sizes) {
      const Problem problem(size);
      stop_if_failed(what, [&] { return failure_in(problem, function); }, hint);
    }
    require(what, "", hint);
  }

  // Checks the result of `yours`, and then times it against `solution`. It needs a GPU.
  template <class Problem, class Function>
  void race(const Problem& problem, Function* yours, Function* solution, const SpeedHints& hints) {
    const std::string what = "correct results at " + problem.size;
    stop_if_failed(what, [&] { return failure_in(problem, yours); }, large_size_hint);
    require(what, "", "");
    using Element = typename decltype(problem.expected)::value_type;
    const stopwatch::GuardedOutput<Element> out(problem.expected.size(), problem.offset);
    race_by_events(
        problem.size, problem.work, [&] { problem.launch(yours, out.data()); },
        [&] { problem.launch(solution, out.data()); }, hints);
  }

  void require_speed(const std::string& size, const stopwatch::Measurement& yours,
                     const stopwatch::Measurement& solution, const SpeedHints& hints);

  // Checks the result of `function`, and counts its accesses. Only the emulator can count.
  template <class Problem, class Function>
  Accesses count_accesses(const Problem& problem, Function* function) {
    Failure failure;
    const Accesses accesses = accesses_of([&] { failure = failure_in(problem, function); });
    stop_if_failed("correct results at " + problem.size, [&] { return failure; }, large_size_hint);
    return accesses;
  }

  // Prints the counts, and fails if one is above its limit.
  void require_counts(const std::string& size, const std::vector<Count>& counts);

  // Fails if a kernel that call(yours) launches leaves much of a GPU idle. Only a part of each
  // kernel runs, so the problem can and must be large. Only the emulator can judge this.
  template <class Call, class Function>
  void require_full_gpu(const std::string& size, const Call& call, Function* yours,
                        Function* solution, GridLimits limits = {}) {
    require_usage(size, [&] { call(yours); }, [&] { call(solution); }, limits);
  }

  // Names what the counts of this exercise do not show. It is printed if the exercise passes.
  void leave_to_gpu(const std::string& what) { left_to_gpu_ = what; }

  // Prints the verdict for an exercise in which nothing failed, and returns the exit code.
  [[nodiscard]] int finish() const;

 private:
  static constexpr const char* large_size_hint =
      "The results were correct at the other sizes. Look for an index that overflows, or for a "
      "data race between threads.";

  template <class Problem, class Function>
  static Failure failure_in(const Problem& problem, Function* function) {
    return problem.failure([&](auto* out) { problem.launch(function, out); });
  }

  static Accesses accesses_of(const stopwatch::Launch& launch);
  void stop_if_failed(const std::string& what, const std::function<Failure()>& attempt,
                      const std::string& hint);
  void require_minimum(const Count& count);
  void require_usage(const std::string& size, const stopwatch::Launch& yours,
                     const stopwatch::Launch& solution, GridLimits limits);
  void race_by_events(const std::string& size, const stopwatch::Work& work,
                      const stopwatch::Launch& yours, const stopwatch::Launch& solution,
                      const SpeedHints& hints);

  bool grades_solution_;
  std::string method_;      // How the emulator judged the exercise.
  std::string not_judged_;  // What it could not judge.
  std::string left_to_gpu_ = "the effect of caches and of the loads in flight";
  std::string counted_size_;  // The heading of the last table.
  bool has_run_ = false;
};

// Queues GPU work that takes `us` microseconds.
void launch_known_work(double us, cudaStream_t stream = nullptr);

// Times that work with events, and subtracts the timer overhead.
double read_known_work_us(double us);

// Runs `code`, and counts its transfers, launches and atomics. Only the emulator can count.
Transfers count_transfers(const stopwatch::Launch& code);

// Runs `code`, and returns every address that its kernels access. Only the emulator can.
std::set<const void*> addresses_in_kernels(const stopwatch::Launch& code);

// Estimates the counts of `code`. Only the emulator can. Call Grader::require_full_gpu first,
// because one block of a grid that is too small would take a long time.
Estimate estimate(const stopwatch::Launch& code);

// The whole main() of a grader. The last line of its output starts with "Verdict: ". The exit code
// is 0 if the exercise passed, 1 if it failed, 2 for a wrong command line, 3 if there is no GPU,
// and 77 if the emulator found no error but could not judge everything.
int grade(int argc, const char* const* argv, const std::function<void(Grader&)>& judge);

}  // namespace testing
