#include "stopwatch/study/study.cuh"

#include "stopwatch/timing/sampling.cuh"

namespace stopwatch {
namespace {

detail::SmResources current_sm_resources() {
  return {device_attribute(cudaDevAttrMultiProcessorCount),
          device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          device_attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
          device_attribute(cudaDevAttrMaxRegistersPerMultiprocessor),
          device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          device_attribute(cudaDevAttrReservedSharedMemoryPerBlock)};
}

// Call it only after all timing, because CUPTI slows down the host's calls while it traces.
detail::SlowWork trace_slow(const Candidate& candidate, const Settings& settings,
                            const detail::CandidateResult& result) {
  const Verdict verdict = result.verdict();
  detail::SlowWork work{.us = result.us() - result.measured.floor_us,
                        .is_arithmetic = verdict.limit == "arithmetic",
                        .own_limit_us = std::fmax(result.limits.own.us, 0.0),
                        .share = verdict.share,
                        .name = candidate.name,
                        .range = result.range,
                        .launches = static_cast<std::size_t>(std::max(candidate.launches, 0))};
  try {
    work.trace = detail::trace_one_sample(candidate.launch, settings);
  } catch (...) {
    work.trace_problem = detail::current_error_text();
  }
  return work;
}

}  // namespace

Study::Study(Subject subject, const Settings& settings)
    : Comparison(settings),
      own_report_(detail::own_report(subject.title, settings)),
      report_(*own_report_),
      subject_(std::move(subject)) {
  detail::check_subject(subject_);
}

Study::Study(RunReport& report, Subject subject)
    : Comparison(report.settings()), report_(report), subject_(std::move(subject)) {
  detail::check_subject(subject_);
  if (report_.has_gpu()) return;
  const Work& work = subject_.work;
  const auto bytes = static_cast<double>(work.bytes()),
             operations = static_cast<double>(work.operations);
  Table counts{.title = subject_.title, .size = subject_.size, .id = subject_.id};
  counts.add("counts", Measurement{.work = work})
      .with("bytes", bytes)
      .with("operations", operations)
      .with("ops/byte", operations / bytes);
  report_.show(counts);
}

Table Study::time(const std::vector<Candidate>& candidates) {
  const detail::Compared all = compare(subject_, candidates);
  const bool shows_host = detail::host_time_matters(all.results) ||
                          std::ranges::any_of(candidates, [](auto& c) { return c.launches > 1; });
  Table table{.title = subject_.title,
              .size = subject_.size,
              .id = subject_.id,
              .bars = detail::binding_quantity(all.results)};
  if (all.copy.time.samples > 0) table.add("memcpy", all.copy);
  std::vector<detail::SlowWork> slow;
  std::vector<std::size_t> slow_rows;
  for (std::size_t k = 0; k < all.results.size(); ++k) {
    const detail::CandidateResult& one = all.results[k];
    Row& row = add_row(table, one);
    if (shows_host) row.with("host us", one.host_us);
    if (all.fatal || !subject_.explain || !one.verdict().is_slow) continue;
    slow.push_back(trace_slow(candidates[k], settings_for(candidates[k]), one));
    slow_rows.push_back(table.rows.size() - 1);
  }
  std::string explanations;
  if (!slow.empty()) {
    const std::vector why = detail::explanations_of(slow, current_sm_resources());
    for (std::size_t k = 0; k < why.size(); ++k) table.rows[slow_rows[k]].causes = why[k].causes;
    explanations = detail::why_slow_text(why, report_.device());
  }
  report_.show(table);
  if (all.fatal) throw CudaError(*all.fatal);

  const std::string text = detail::conclusions(all.results) + explanations;
  if (!text.empty()) report_.print(text);
  const Claim claim = detail::within_limits_claim(table, all.results);
  if (!claim.text.empty()) report_.claim(claim);
  return table;
}

}  // namespace stopwatch
