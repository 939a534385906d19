// Verifies your own kernel, times it, and compares it with the GPU's limits. Lesson 12 shows how
// to use it.
#pragma once

#include "stopwatch/report/run_report.hpp"
#include "stopwatch/study/limits.cuh"
#include "stopwatch/study/study_memory.cuh"

namespace stopwatch {

struct Subject {
  std::string title{};
  std::string size{};
  Work work{};  // For one call of a candidate, including all of its launches.
  Arithmetic arithmetic = Arithmetic::fp32;
  std::string id{};  // The table's id. If empty, it is derived from the title.
};

// One implementation to time. `launch` queues the work and must not synchronize.
struct Candidate {
  std::string name{};
  Launch launch{};
  cudaStream_t stream = nullptr;  // The stream that `launch` uses, if not Settings::stream.
  int launches = 1;
};

// StudyMemory provides input(), scratch(), output() and in_place().
class Study : public StudyMemory {
 public:
  // Runs on the current GPU, and prints to standard output.
  explicit Study(Subject subject, const Settings& settings = {});
  // Reports to a Lesson, or another RunReport. Without a GPU it can only show the counts.
  Study(RunReport& report, Subject subject);

  [[nodiscard]] const Results& results() const { return report_.results(); }

  // Verifies, times and compares the candidates, and prints a table. A row's note names its limit.
  // A candidate that fails gets a row with its error. If the error leaves the GPU unusable, this
  // prints the rows so far, and then throws a CudaError.
  Table time(const std::vector<Candidate>& candidates);

 private:
  void check_counts();
  [[nodiscard]] Settings settings_for(const Candidate& candidate) const;
  Measurement verify_and_measure(const Candidate& candidate);
  Measurement try_candidate(const Candidate& candidate);

  std::shared_ptr<RunReport> own_report_;
  RunReport& report_;
  Subject subject_;
};

}  // namespace stopwatch
