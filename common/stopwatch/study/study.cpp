#include "stopwatch/study/study.cuh"

#include "stopwatch/core/failure.hpp"
#include "stopwatch/study/conclusions.hpp"

namespace stopwatch {
namespace {

// Some errors, such as an invalid address, are sticky: every later CUDA call returns them.
cudaError_t sticky_error() {
  cudaDeviceSynchronize();
  cudaGetLastError();
  return cudaDeviceSynchronize();
}

}  // namespace

Study::Study(Subject subject, const Settings& settings)
    : own_report_(std::make_shared<RunReport>(Results{.lesson = subject.title,
                                                      .device = current_device(),
                                                      .cuda_version = version_text(CUDART_VERSION),
                                                      .debug_build = settings.debug_build},
                                              settings)),
      report_(*own_report_),
      subject_(std::move(subject)) {
  check_counts();
}

Study::Study(RunReport& report, Subject subject) : report_(report), subject_(std::move(subject)) {
  check_counts();
}

void Study::check_counts() {
  const Work& work = subject_.work;
  if (work.bytes() == 0 && work.operations == 0) {
    throw std::invalid_argument(
        "a study needs a byte count or an operation count, but both are zero. Set Subject::work");
  }
  if (report_.has_gpu()) return;
  const auto bytes = static_cast<double>(work.bytes()),
             operations = static_cast<double>(work.operations);
  Table counts{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  counts.add("counts", Measurement{.work = work})
      .with("bytes", bytes)
      .with("operations", operations)
      .with("ops/byte", operations / bytes);
  report_.show(counts);
}

Settings Study::settings_for(const Candidate& candidate) const {
  Settings settings = report_.settings();
  if (candidate.stream != nullptr) settings.stream = candidate.stream;
  if (const Launch reset = reset_on(settings.stream)) {
    settings.reset = [reset, users_reset = settings.reset] {
      reset();
      if (users_reset) users_reset();
    };
  }
  return settings;
}

// After the timed launches, it verifies twice more: with the scratch memory as those launches left
// it, and then with poisoned scratch memory.
Measurement Study::verify_and_measure(const Candidate& candidate) {
  const Settings settings = settings_for(candidate);
  const Launch once = [&] {
    if (settings.reset) settings.reset();
    finish_launches();  // The work may be on another stream than the reset.
    candidate.launch();
  };
  std::string fault = fault_of(once, Scratch::poisoned, subject_.size);
  if (!fault.empty()) return {.work = subject_.work, .correct = false, .fault = fault};

  Measurement result = measure(candidate.launch, subject_.work, settings);
  fault = fault_of(once, Scratch::as_left, subject_.size);
  if (fault.empty()) fault = fault_of(once, Scratch::poisoned, subject_.size);
  if (!fault.empty()) result = {.work = subject_.work, .fault = detail::later_launch_text(fault)};
  result.correct = fault.empty();
  return result;
}

Measurement Study::try_candidate(const Candidate& candidate) {
  try {
    return verify_and_measure(candidate);
  } catch (...) {
    const std::string error = detail::current_error_text();
    if (sticky_error() == cudaSuccess) restore_inputs();
    return {.work = subject_.work, .correct = false, .fault = error, .failed = true};
  }
}

Table Study::time(const std::vector<Candidate>& candidates) {
  start_comparison();
  const WorkLimits baselines(subject_.work, subject_.arithmetic, report_.settings());
  std::vector<detail::CandidateResult> results;
  std::optional<CudaError> fatal;
  const auto attempt = [&](const Candidate& one) {
    Measurement measured = try_candidate(one);
    if (const cudaError_t status = sticky_error(); status != cudaSuccess) {
      fatal.emplace(status,
                    concat("'", one.name, "' failed: ", measured.fault,
                           ". After this error the program cannot use the GPU, so it stops"));
    }
    return measured;
  };
  for (const Candidate& one : candidates) {
    const Limits limits = baselines.limits(one.launches, settings_for(one).stream);
    const Measurement first = attempt(one);
    results.push_back({one.name, first, {first.time}, limits});
    if (fatal) break;
  }
  // Measures again in reverse order, to see how much each time drifts.
  for (std::size_t k = results.size(); !fatal && results.size() > 1 && k-- > 0;) {
    if (results[k].measured.correct == false) continue;
    const Measurement second = attempt(candidates[k]);
    results[k].rounds[1] = second.time;
    detail::merge_second_round(results[k].measured, second);
  }

  Table table{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  if (baselines.copy().time.samples > 0) table.add("memcpy", baselines.copy());
  for (const detail::CandidateResult& one : results) {
    const Verdict verdict = one.verdict();
    Row& row = table.add(one.name, one.measured).with("% of limit", 100 * verdict.share);
    row.note = on_emulator && row.correct == true ? "correct" : verdict.limit;
    row.warnings.insert(row.warnings.end(), weaknesses().begin(), weaknesses().end());
    if (!verdict.limit_applies) row.warnings.emplace_back(warning::above_measured_limit);
  }
  report_.show(table);
  if (fatal) throw CudaError(*fatal);

  if (const std::string text = detail::conclusions(results); !text.empty()) report_.print(text);
  const Claim claim = detail::within_limits_claim(table, results);
  if (!claim.text.empty()) report_.claim(claim);
  return table;
}

}  // namespace stopwatch
