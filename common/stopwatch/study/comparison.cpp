#include "stopwatch/study/comparison.cuh"

#include "stopwatch/study/ncu_command.hpp"

namespace stopwatch::detail {

void check_subject(const Subject& subject) {
  if (!subject.limit && subject.work.bytes() == 0 && subject.work.operations == 0) {
    throw std::invalid_argument(
        "a study needs a byte count or an operation count, but both are zero. Set Subject::work");
  }
  if (!subject.limit || std::isnan(subject.limit->us)) return;
  if (subject.limit->name.empty() || subject.limit->us <= 0 || std::isinf(subject.limit->us)) {
    throw std::invalid_argument(
        concat("Subject::limit needs a name and a positive time in microseconds, but it is '",
               subject.limit->name, "' and ", subject.limit->us));
  }
}

std::shared_ptr<RunReport> own_report(const std::string& title, const Settings& settings) {
  return std::make_shared<RunReport>(Results{.lesson = title,
                                             .device = current_device(),
                                             .cuda_version = version_text(CUDART_VERSION),
                                             .debug_build = settings.debug_build},
                                     settings);
}

cudaError_t sticky_error() {
  cudaDeviceSynchronize();
  cudaGetLastError();
  return cudaDeviceSynchronize();
}

Settings Comparison::settings_for(const Candidate& candidate) const {
  Settings settings = settings_;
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
CandidateResult Comparison::verify_and_measure(const Subject& subject, const Candidate& candidate) {
  const Settings settings = settings_for(candidate);
  const auto verify = [&](const Launch& launch, Scratch scratch) {
    const Launch once = [&] {
      if (settings.reset) settings.reset();
      finish_launches();  // The work may be on another stream than the reset.
      launch();
    };
    return fault_of(once, scratch, subject.size);
  };
  const auto wrong = [&](const std::string& fault) {
    return CandidateResult{candidate.name,
                           {.work = subject.work, .correct = false, .fault = fault}};
  };
  const std::string range = new_range_name(candidate.name);
  const Launch marked = [&] {
    const NvtxRange marker(range);
    candidate.launch();
  };
  std::string fault = needs_reference() ? verify(candidate.launch, Scratch::poisoned) : "";
  if (fault.empty()) fault = verify(marked, Scratch::poisoned);
  if (!fault.empty()) return wrong(fault);

  // In a sustained run the driver's queue is full, so a launch call waits for the GPU.
  std::vector<double> host_us;
  const Launch clocked = [&] { host_us.push_back(wall_us(candidate.launch)); };
  Measurement measured =
      measure(settings.sustained_seconds > 0 ? candidate.launch : clocked, subject.work, settings);

  const auto verify_later = [&](unsigned char byte, Scratch scratch) {
    const LaterPoison poison(byte);
    return verify(candidate.launch, scratch);
  };
  fault = verify_later(later_poison_bytes[0], Scratch::as_left);
  if (fault.empty()) fault = verify_later(later_poison_bytes[1], Scratch::poisoned);
  if (!fault.empty()) return wrong(later_launch_text(fault));
  if (is_verified()) measured.correct = true;
  return {.name = candidate.name,
          .measured = measured,
          .rounds = {measured.time},
          .host_us = summarise(host_us).median_us,
          .range = range};
}

CandidateResult Comparison::try_candidate(const Subject& subject, const Candidate& candidate) {
  show_progress(concat(subject.title, ": ", candidate.name));
  try {
    return verify_and_measure(subject, candidate);
  } catch (...) {
    const std::string error = current_error_text();
    if (sticky_error() == cudaSuccess) restore_inputs();
    return {candidate.name,
            {.work = subject.work, .correct = false, .fault = error, .failed = true}};
  }
}

Compared Comparison::compare(const Subject& subject, const std::vector<Candidate>& candidates) {
  start_comparison();
  const WorkLimits baselines(subject.work, subject.arithmetic, settings_, subject.limit);
  Compared all{baselines.copy()};
  const auto attempt = [&](const Candidate& one) {
    CandidateResult result = try_candidate(subject, one);
    if (const cudaError_t status = sticky_error(); status != cudaSuccess) {
      all.fatal.emplace(status,
                        concat("'", one.name, "' failed: ", result.measured.fault,
                               ". After this error the program cannot use the GPU, so it stops"));
    }
    return result;
  };
  for (const Candidate& one : candidates) {
    const Limits limits = baselines.limits(one.launches, settings_for(one).stream);
    const bool is_reference = needs_reference();
    CandidateResult& result = all.results.emplace_back(attempt(one));
    result.limits = limits;
    if (is_reference) set_reference(result.measured.correct != false, one.name);
    if (all.fatal) break;
  }
  // Measures again in reverse order, to see how much each time drifts.
  for (std::size_t k = all.results.size(); !all.fatal && all.results.size() > 1 && k-- > 0;) {
    CandidateResult& result = all.results[k];
    if (result.measured.correct == false) continue;
    const Measurement second = attempt(candidates[k]).measured;
    result.rounds[1] = second.time;
    merge_second_round(result.measured, second);
  }
  question_counts(all.results, array_traffic());
  return all;
}

Row& Comparison::add_row(Table& table, const CandidateResult& one) const {
  const Verdict verdict = one.verdict();
  Row& row = table.add(one.name, one.measured);
  row.with("% of limit", verdict.limit_applies ? 100 * verdict.share : no_figure);
  row.limit = verdict.limit;
  row.impossible = !verdict.is_possible;
  row.note = row.impossible ? grid_note::impossible : verdict.limit;
  row.warnings.insert(row.warnings.end(), weaknesses().begin(), weaknesses().end());
  if (!row.correct) row.warnings.push_back(unverified_text());
  if (!verdict.footnote.empty()) row.warnings.push_back(verdict.footnote);
  return row;
}

}  // namespace stopwatch::detail
