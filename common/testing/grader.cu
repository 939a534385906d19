#include "grader.cuh"

#include <iostream>
#include <thread>

#include "stopwatch/core/open_device.hpp"
#include "stopwatch/core/probes.cuh"

namespace testing {
namespace {

using namespace stopwatch;

struct Shortfall {
  std::string verdict, hint;
};

void say(const std::string& lead, const std::string& text) {
  std::cout << wrap(text, lead) << std::flush;
}

std::string hint_for(const std::string& fault, const std::string& otherwise) {
  const std::vector<std::pair<std::string, std::string>> hints = {
      {"never written",
       "No thread stored that element. Who takes the first few, and the last? Does the grid round "
       "up?"},
      {"a write past",
       "The last block has more threads than work. Test the bounds before every store."},
      {"a write before", "An index went below zero. Look at the first block."},
      {"misaligned",
       "An access of 16 bytes must start on a multiple of 16. Do the ends one at a time."},
      {"A launch takes",
       "Print the grid and the block for that size. Only grid.x may be long, and none may be "
       "zero."},
      {"illegal memory",
       "A thread went outside its arrays, or was given a pointer to the host's memory."}};
  for (const auto& [words, hint] : hints) {
    if (fault.find(words) != std::string::npos) return hint;
  }
  return otherwise;
}

std::string speed_text(const Measurement& one) {
  return concat(time_text(one.time.median_us),
                one.gbps() > 0 ? " (" + fixed(one.gbps(), 0) + " GB/s)" : "");
}

// How much longer the work takes by the host's clock than the events said.
double unseen_us(const Launch& launch, const Measurement& by_events) {
  const Launch to_its_end = [&] {
    launch();
    finish_launches();
  };
  return sample(5, [&] { return wall_us(to_its_end); }).min_us - by_events.time.median_us;
}

int conclude(int code, const std::string& verdict, const std::string& hint = "") {
  std::cout << '\n' << (hint.empty() ? "" : wrap(hint, "Hint: ")) << "Verdict: " << verdict << '\n';
  return code;
}

void give_up_after(std::chrono::minutes limit) {
  std::thread([limit] {
    std::this_thread::sleep_for(limit);
    conclude(1, "wrong: it did not end");
    std::cout.flush();
    std::_Exit(1);
  }).detach();
}

}  // namespace

bool Grader::gpu_for(const std::string& what) {
  if (on_emulator) say("  not judged  ", what);
  return !on_emulator;
}

void Grader::require(const std::string& what, const std::string& fault, const std::string& hint) {
  if (fault.empty()) return say("  ok          ", what);
  say("  WRONG       ", what);
  say("              ", fault);
  throw Shortfall{"wrong", hint_for(fault, hint)};
}

void Grader::require_near(const std::string& what, const std::function<Reading()>& read,
                          const std::string& hint) {
  const auto is_near = [](const Reading& r) {
    return std::abs(r.found / r.known - 1) <= r.allowed_percent / 100;
  };
  Reading reading = read();
  for (int tries = 1; tries < 3 && !is_near(reading); ++tries) reading = read();
  const std::string figures =
      concat("it gives ", three_digits(reading.found), reading.unit, ", and the truth is ",
             three_digits(reading.known), reading.unit);
  require(is_near(reading) ? what + ": " + figures : what, is_near(reading) ? "" : figures, hint);
}

void Grader::race_by_events(const std::string& size, const Work& work, const Launch& yours,
                            const Launch& solution, const SpeedHints& hints) {
  const Measurement of_solution = measure(solution, work), of_yours = measure(yours, work);
  const double missed_us = unseen_us(yours, of_yours) - unseen_us(solution, of_solution);
  if (missed_us > 30 + 0.25 * std::max(of_yours.time.median_us, of_solution.time.median_us)) {
    require("the events see all of the work", concat("they miss ", time_text(missed_us), " of it"),
            "The grader's events are on the default stream. Launch there (lesson 02).");
  }
  require_speed(size, of_yours, of_solution, hints);
}

void Grader::require_speed(const std::string& size, const Measurement& yours,
                           const Measurement& solution, const SpeedHints& hints) {
  const double percent = 100 * solution.time.median_us / yours.time.median_us;
  const bool passes = percent >= hints.pass_percent;
  say(passes ? "  ok          " : "  TOO SLOW    ",
      concat(fixed(std::floor(percent), 0), "% of the solution's speed at ", size, "; ",
             hints.pass_percent, "% passes"));
  say("              ",
      concat("yours takes ", speed_text(yours), ", and the solution ", speed_text(solution)));
  for (const std::string& note : yours.warnings) {
    if (note == warning::noisy || note == warning::debug_build) say("              ", note);
  }
  if (passes) return;
  throw Shortfall{
      concat("too slow, at ", fixed(std::floor(percent), 0), "% of the solution's speed"),
      percent < hints.near_percent || hints.when_near.empty() ? hints.when_far : hints.when_near};
}

void launch_known_work(double us, cudaStream_t stream) { spin<<<1, 1, 0, stream>>>(us); }

double read_known_work_us(double us) {
  const auto read_us = [](double length_us) {
    const Event start, stop;
    launch_known_work(200);  // Keeps the host out of the reading.
    CUDA_CHECK(cudaEventRecord(start));
    launch_known_work(length_us);
    CUDA_CHECK(cudaEventRecord(stop));
    return elapsed_us(start, stop);
  };
  return read_us(us) - read_us(0);
}

int grade(int argc, const char* const* argv, const std::function<void(Grader&)>& judge) {
  const std::string flag = argc == 2 ? argv[1] : "";
  if (argc > 1 && flag != "--solution") {
    const bool asked = flag == "--help" || flag == "-h";
    (asked ? std::cout : std::cerr) << "It grades the lesson's exercise. Its one flag, --solution, "
                                       "grades the solution instead.\n";
    return asked ? 0 : 2;
  }
  give_up_after(std::chrono::minutes(5));
  Grader grader(!flag.empty());
  try {
    const Device device = open_device(0);
    if (!on_emulator) std::cout << "Graded on " << device.name << ".\n";
    launch_known_work(0);  // Loads that kernel.
    finish_launches();
    judge(grader);
  } catch (const NoGpu& cause) {
    return conclude(3, concat("no usable GPU: ", cause.what()));
  } catch (const Shortfall& shortfall) {
    return conclude(1, shortfall.verdict, shortfall.hint);
  } catch (const std::exception& error) {
    say("  STOPPED     ", error.what());
    return conclude(1, "stopped by an error", hint_for(error.what(), ""));
  }
  if (!on_emulator) return conclude(0, "passed");
  return conclude(77, "right as far as the emulator can judge; the rest needs a GPU");
}

}  // namespace testing
