// Runs one job through timer.cuh or through the library, and collects what that timer says.
#pragma once

#include <iostream>

#include "stopwatch.cuh"

using namespace stopwatch;

enum class Timer : std::uint8_t { header, library };

struct Outcome {
  double us = no_figure;  // Unknown if the timer refused.
  std::string said{};     // Its warnings, or why it refused.

  [[nodiscard]] bool says(const std::string& words) const {
    return said.find(words) != std::string::npos;
  }
};

// Collects what is written to a stream, until it is destroyed.
class Capture {
 public:
  explicit Capture(std::ostream& stream) : stream_(stream), usual_(stream.rdbuf(text_.rdbuf())) {}
  ~Capture() { stream_.rdbuf(usual_); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
  std::ostream& stream_;
  std::streambuf* usual_;
};

// An exception is a refusal. timer.cuh writes its warnings to standard error.
inline Outcome attempt(const std::function<Outcome()>& code) {
  const Capture warnings(std::cerr);
  Outcome outcome;
  try {
    outcome = code();
  } catch (...) {
    outcome.said = detail::current_error_text();
  }
  outcome.said += warnings.text();
  std::cout << outcome.said << '\n';
  return outcome;
}

inline Outcome outcome_of(const Measurement& result) {
  Outcome outcome{result.time.median_us, result.fault};
  for (const std::string& warning : result.warnings) outcome.said += warning + '\n';
  return outcome;
}

// Times `launch` without a check. The events are on `stream`.
inline Outcome time_with(Timer timer, const Launch& launch, cudaStream_t stream = nullptr) {
  return attempt([&] {
    if (timer == Timer::library) return outcome_of(measure(launch, {}, {.stream = stream}));
    return Outcome{time_kernel(launch, Cache::cold, stream).median_us};
  });
}

template <class T>
struct Problem {
  std::vector<T> expected;
  Tolerance tolerance{};
  std::vector<T> start{};  // The output's first values, for work in place.
};

template <class T>
using Writer = std::function<void(T* out)>;

// Verifies and times each writer in turn, on the same output. Returns the last one's outcome.
template <class T>
Outcome verify_with_header(const Problem<T>& problem, const std::vector<Writer<T>>& writers) {
  const DeviceBuffer<T> out(problem.expected.size()), start(problem.start);
  const ResetFunction restore = [&] {
    CUDA_CHECK(cudaMemcpy(out.data(), start.data(), start.bytes(), cudaMemcpyDefault));
  };
  Outcome last;
  for (const Writer<T>& write : writers) {
    last = attempt([&] {
      const auto launch = [&] { write(out.data()); };
      const ResetFunction reset = problem.start.empty() ? nullptr : restore;
      return Outcome{
          verify_and_time("it", launch, out, problem.expected, problem.tolerance, reset).median_us};
    });
  }
  return last;
}

template <class T>
Outcome verify_with_library(const Problem<T>& problem, const std::vector<Writer<T>>& writers) {
  return attempt([&] {
    Study study({.title = "it", .limit = no_known_limit, .explain = false});
    T* out = problem.start.empty()
                 ? study.output("out", problem.expected, problem.tolerance)
                 : study.in_place("out", problem.start, problem.expected, problem.tolerance);
    std::vector<Candidate> candidates;
    candidates.reserve(writers.size());
    for (const Writer<T>& write : writers) {
      candidates.push_back({concat("version ", candidates.size() + 1), [&] { write(out); }});
    }
    return outcome_of(study.time(candidates).rows.back());
  });
}

template <class T>
Outcome verify_with(Timer timer, const Problem<T>& problem, const std::vector<Writer<T>>& writers) {
  return timer == Timer::header ? verify_with_header(problem, writers)
                                : verify_with_library(problem, writers);
}
