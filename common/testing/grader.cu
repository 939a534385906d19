#include "grader.cuh"

#include <iomanip>
#include <iostream>
#include <optional>
#include <thread>

#include "stopwatch/core/open_device.hpp"
#include "stopwatch/core/probes.cuh"

#ifdef STOPWATCH_EMULATOR
#include "grader_observers.hpp"
#endif

namespace testing {
namespace {

using namespace stopwatch;

struct FailedExercise {
  std::string verdict, hint;
};

void say(const std::string& lead, const std::string& text) {
  std::cout << wrap(text, lead) << std::flush;
}

std::string hint_for(cudaError_t status) {
  switch (status) {
    case cudaErrorMisalignedAddress:
      return "A 16-byte access must start at a multiple of 16 bytes. Process the first and last "
             "elements one at a time.";
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidValue:  // CUDA 13 reports an invalid launch this way.
      return "If a launch failed, print its grid and block dimensions. No dimension may be zero, "
             "and only grid.x may be larger than 65535.";
    case cudaErrorIllegalAddress:
      return "A thread accessed memory outside its arrays, or it was given a host pointer.";
    case cudaErrorNotReady:
      return "The GPU has not reached one of the events yet. Synchronize with both events before "
             "you ask for the time between them.";
    case cudaErrorInvalidResourceHandle:
      return "Both events must be recorded, with timing enabled, before you ask for the time "
             "between them.";
    default:
      return "";
  }
}

std::string hint_for(const Failure& failure) {
  if (failure.left_unwritten) {
    return "No thread wrote that element, or it comes from memory that no thread wrote. Check the "
           "first and the last elements, and check that the number of blocks is rounded up.";
  }
  if (failure.wrote_outside) {
    return "A thread wrote outside the output. Check the bounds before every store, especially in "
           "the first and the last block.";
  }
  return hint_for(failure.status);
}

void print_row(const std::string& lead, const std::string& name, const auto&... columns) {
  std::cout << lead << std::left << std::setw(44) << name << std::right;
  ((std::cout << std::setw(10) << columns), ...) << '\n';
}

std::string speed_text(const Measurement& one) {
  return concat(time_text(one.time.median_us),
                one.gbps() > 0 ? " (" + fixed(one.gbps(), 0) + " GB/s)" : "");
}

int conclude(int code, const std::string& verdict, const std::string& hint = "") {
  std::cout << '\n' << (hint.empty() ? "" : wrap(hint, "Hint: ")) << "Verdict: " << verdict << '\n';
  return code;
}

void give_up_after(std::chrono::minutes limit) {
  std::thread([limit] {
    (std::this_thread::sleep_for)(limit);  // The parentheses keep the emulator from simulating it.
    conclude(1, "wrong: the code did not finish");
    std::cout.flush();
    std::_Exit(1);
  }).detach();
}

}  // namespace

void Grader::use_clock() {
#ifdef STOPWATCH_EMULATOR
  emulator::timeline::show_times();
  method_ = ", with a simulated clock";
  std::cout << "The clock is simulated. The times below are not measurements of any hardware.\n";
#endif
}

bool Grader::gpu_for(const std::string& what) {
  if (!on_emulator) return true;
  say("  not judged  ", what);
  not_judged_ = what;
  return false;
}

void Grader::require(const std::string& what, const std::string& error, const std::string& hint) {
  if (error.empty()) return say("  ok          ", what);
  say("  WRONG       ", what);
  say("              ", error);
  throw FailedExercise{"wrong", hint};
}

void Grader::stop_if_failed(const std::string& what, const std::function<Failure()>& attempt,
                            const std::string& hint) {
#ifdef STOPWATCH_EMULATOR
  // An answer may ask for the number of SMs only in its first call. The others are faster with one.
  std::optional<emulator::model_gpu::Visible> all_sms;
  if (!std::exchange(has_run_, true)) all_sms.emplace();
#endif
  const Failure failure = attempt();
  if (failure.text.empty()) return;
  std::string specific = hint_for(failure);
#ifdef STOPWATCH_EMULATOR
  if (failure.status == cudaSuccess && !failure.wrote_outside) {
    const std::string cause = observers::cause_of_error(attempt);
    if (!cause.empty()) specific = cause;
  }
#endif
  require(what, failure.text, specific.empty() ? hint : specific);
}

void Grader::require_near(const std::string& what, const std::function<Reading()>& read,
                          const std::string& hint) {
  const auto is_near = [](const Reading& r) {
    return std::abs(r.found / r.known - 1) <= r.allowed_percent / 100;
  };
  Reading reading = read();
  for (int tries = 1; tries < 3 && !is_near(reading); ++tries) reading = read();
  const std::string values = concat("got ", three_digits(reading.found), reading.unit,
                                    ", expected ", three_digits(reading.known), reading.unit);
  require(is_near(reading) ? what + ": " + values : what, is_near(reading) ? "" : values, hint);
}

void Grader::race_by_events(const std::string& size, const Work& work, const Launch& yours,
                            const Launch& solution, const SpeedHints& hints) {
  const Measurement of_solution = measure(solution, work), of_yours = measure(yours, work);
  require_speed(size, of_yours, of_solution, hints);
}

void Grader::require_speed(const std::string& size, const Measurement& yours,
                           const Measurement& solution, const SpeedHints& hints) {
  const double percent = 100 * solution.time.median_us / yours.time.median_us;
  const bool passes = percent >= hints.pass_percent;
  say(passes ? "  ok          " : "  TOO SLOW    ",
      concat(fixed(std::floor(percent), 0), "% of the solution's speed at ", size, "; you need ",
             hints.pass_percent, "%"));
  say("              ",
      concat("yours takes ", speed_text(yours), ", and the solution takes ", speed_text(solution)));
  for (const std::string& note : yours.warnings) {
    for (const char* shown : {warning::noisy, warning::debug_build, warning::shared_gpu}) {
      if (note == shown) say("              ", note);
    }
  }
  if (passes) return;
  throw FailedExercise{
      concat("too slow, at ", fixed(std::floor(percent), 0), "% of the solution's speed"),
      percent < hints.near_percent || hints.when_near.empty() ? hints.when_far : hints.when_near};
}

Accesses Grader::accesses_of([[maybe_unused]] const Launch& launch) {
#ifdef STOPWATCH_EMULATOR
  return observers::count_accesses(launch);
#else
  return {};
#endif
}

void Grader::require_minimum(const Count& count) {
  if (!not_judged_.empty() || std::min(count.yours, count.solution) >= count.minimum) return;
  gpu_for("the speed");
  say("              ",
      count.solution < count.minimum
          ? "Counting needs Linux, and GCC or Clang with AddressSanitizer."
          : concat("The emulator counted only ", count.yours, " ", count.name,
                   ", so your code does some of its work in a way that is not counted."));
}

void Grader::require_counts(const std::string& size, const std::vector<Count>& counts) {
  for (const Count& count : counts) require_minimum(count);
  if (!not_judged_.empty()) return;
  method_ = ", judged by counts and not by speed";
  if (std::exchange(counted_size_, size) != size) {
    print_row("              ", "counted at " + size, "yours", "solution", "limit");
  }
  for (const Count& count : counts) {
    print_row(count.yours <= count.limit ? "  ok          " : "  TOO MANY    ", count.name,
              count.yours, count.solution, count.limit);
  }
  for (const Count& count : counts) {
    if (count.yours > count.limit) throw FailedExercise{"too many " + count.name, count.hint};
  }
}

void Grader::require_usage([[maybe_unused]] const std::string& size,
                           [[maybe_unused]] const Launch& yours,
                           [[maybe_unused]] const Launch& solution,
                           [[maybe_unused]] GridLimits limits) {
#ifdef STOPWATCH_EMULATOR
  using namespace emulator::model_gpu;
  trying = size;
  const observers::Usage mine = observers::lowest_usage(yours, limits.counts_shared_memory);
  const observers::Usage best = observers::lowest_usage(solution, limits.counts_shared_memory);
  require_minimum({.name = "accesses by kernels",
                   .yours = mine.accesses,
                   .solution = best.accesses,
                   .minimum = 1});
  require_counts(size, {{.name = "idle SMs",
                         .yours = sms - mine.sms,
                         .solution = sms - best.sms,
                         .limit = sms - limits.sms,
                         .hint = mine.hint},
                        {.name = "empty warp slots per SM",
                         .yours = warps_per_sm - mine.warps,
                         .solution = warps_per_sm - best.warps,
                         .limit = warps_per_sm - limits.warps_per_sm,
                         .hint = mine.hint}});
#endif
}

int Grader::finish() const {
  if (!not_judged_.empty()) return conclude(77, "needs a GPU to judge " + not_judged_);
  if (on_emulator && !counted_size_.empty())
    say("  not judged  ", "the speed: only a GPU can show " + left_to_gpu_);
  return conclude(0, on_emulator ? "passed on the CPU emulator" + method_ : "passed");
}

void launch_known_work(double us, cudaStream_t stream) { spin<<<1, 1, 0, stream>>>(us); }

double read_known_work_us(double us) {
  const auto read_us = [](double length_us) {
    const Event start, stop;
    launch_known_work(200);  // The host queues the rest meanwhile, so it is not timed.
    CUDA_CHECK(cudaEventRecord(start));
    launch_known_work(length_us);
    CUDA_CHECK(cudaEventRecord(stop));
    return elapsed_us(start, stop);
  };
  return read_us(us) - read_us(0);
}

Transfers count_transfers([[maybe_unused]] const Launch& code) {
#ifdef STOPWATCH_EMULATOR
  emulator::model_gpu::copied_bytes = 0;
  const emulator::TransferCounts counts = emulator::count_transfers(code);
  return {counts.transfers, counts.bytes,          counts.synchronizations,
          counts.launches,  counts.global_atomics, emulator::model_gpu::copied_bytes};
#else
  return {};
#endif
}

std::set<const void*> addresses_in_kernels([[maybe_unused]] const Launch& code) {
  std::set<const void*> addresses;
#ifdef STOPWATCH_EMULATOR
  emulator::watch_accesses(code, [&](const void* address, std::size_t, bool) {
    addresses.insert(address);
    return true;
  });
#endif
  return addresses;
}

Estimate estimate([[maybe_unused]] const Launch& code) {
#ifdef STOPWATCH_EMULATOR
  return observers::estimate(code);
#else
  return {};
#endif
}

int grade(int argc, const char* const* argv, const std::function<void(Grader&)>& judge) {
  const std::string flag = argc == 2 ? argv[1] : "";
  if (argc > 1 && flag != "--solution") {
    const bool asked = flag == "--help" || flag == "-h";
    (asked ? std::cout : std::cerr)
        << "Grades your answer to the lesson's exercise. With --solution, "
           "it grades the solution instead.\n";
    return asked ? 0 : 2;
  }
  give_up_after(std::chrono::minutes(5));
  Grader grader(!flag.empty());
  try {
    const Device device = open_device(0);
    if (!on_emulator) std::cout << "Graded on " << device.name << ".\n";
    launch_known_work(0);  // The first launch loads the kernel.
    finish_launches();
    judge(grader);
  } catch (const NoGpu& cause) {
    return conclude(3, concat("no usable GPU: ", cause.what()));
  } catch (const FailedExercise& failure) {
    return conclude(1, failure.verdict, failure.hint);
  } catch (const std::exception& error) {
    say("  STOPPED     ", error.what());
    const auto* from_cuda = dynamic_cast<const CudaError*>(&error);
    return conclude(1, "stopped by an error", from_cuda ? hint_for(from_cuda->status) : "");
  }
  return grader.finish();
}

}  // namespace testing
