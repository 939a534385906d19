#include "stopwatch/study/sweep_study.cuh"

#include <set>

namespace stopwatch {
namespace {

void check_plan(const SweepStudy::Plan& plan) {
  if (plan.rows.empty() || plan.columns.empty() || plan.row_values.empty()) {
    throw std::invalid_argument("a sweep needs `rows`, `columns`, and at least one row value");
  }
  if (std::set(plan.row_values.begin(), plan.row_values.end()).size() < plan.row_values.size()) {
    throw std::invalid_argument(concat("the sweep has the same value of '", plan.rows, "' twice"));
  }
}

// An invalid point is expected in a sweep, so it is not an error of the run.
void mark_invalid(Row& point, const std::string& reason) {
  static_cast<Measurement&>(point) = {.warnings = {"Invalid: " + reason + "."}};
  point.note = grid_note::invalid;
}

}  // namespace

void SweepStudy::Row::time(Subject subject, const std::vector<Candidate>& candidates) {
  if (compared_) throw std::logic_error("a row of a sweep can be timed only once");
  std::set<std::string> names;
  for (const Candidate& one : candidates) names.insert(one.name);
  if (names.empty() || names.size() < candidates.size()) {
    throw std::invalid_argument("a row of a sweep needs at least one column, and no column twice");
  }
  subject.title = title_;
  subject.size = size_;
  detail::check_subject(subject);
  compared_ = compare(subject, candidates);
}

void SweepStudy::Row::time(const Subject& subject, const std::vector<unsigned>& values,
                           const std::function<void(unsigned)>& launch) {
  std::vector<Candidate> candidates;
  candidates.reserve(values.size());
  for (const unsigned value : values) {
    candidates.push_back({concat(value), [&launch, value] { launch(value); }});
  }
  time(subject, candidates);
}

SweepStudy::SweepStudy(Plan plan, const Settings& settings)
    : own_report_(detail::own_report(plan.title, settings)),
      report_(*own_report_),
      plan_(std::move(plan)) {
  check_plan(plan_);
}

SweepStudy::SweepStudy(RunReport& report, Plan plan) : report_(report), plan_(std::move(plan)) {
  check_plan(plan_);
}

Table SweepStudy::time(const std::function<void(Row&, std::size_t)>& time_row) {
  Table table{.title = plan_.title, .id = plan_.id, .axes = {plan_.rows, plan_.columns}};
  std::vector<detail::CandidateResult> all_results;
  std::optional<CudaError> fatal;
  for (std::size_t r = 0; r < plan_.row_values.size() && !fatal; ++r) {
    table.size = concat(plan_.row_values[r]);
    Row row(report_.settings(),
            concat(plan_.title, ", row ", r + 1, " of ", plan_.row_values.size()), table.size);
    std::string error = "the row did not call time()";
    try {
      time_row(row, plan_.row_values[r]);
    } catch (...) {
      if (row.compared_) throw;
      error = detail::current_error_text();
    }
    if (!row.compared_) {
      mark_invalid(table.add(grid_note::whole_row), error);
      table.rows.back().id = table.size;
      if (const cudaError_t status = detail::sticky_error()) fatal.emplace(status, error);
      continue;
    }

    const std::vector<detail::CandidateResult>& results = row.compared_->results;
    fatal = row.compared_->fatal;
    for (const detail::CandidateResult& one : results) {
      stopwatch::Row& point = row.add_row(table, one);
      point.id = concat(table.size, "-", id_or_words("", one.name));
      point.note = detail::grid_note_of(one, results);
      if (point.failed && !fatal) mark_invalid(point, one.measured.fault);
      all_results.push_back(one);
      all_results.back().name = concat(one.name, " at ", table.size);
    }
  }
  table.size.clear();
  report_.show(table);
  if (fatal) throw CudaError(*fatal);
  if (std::ranges::all_of(table.rows, [](auto& one) { return one.note == grid_note::invalid; })) {
    throw std::runtime_error("no point of the sweep could run. " + table.rows[0].warnings[0]);
  }
  const Claim claim = detail::within_limits_claim(table, all_results);
  if (!claim.text.empty()) report_.claim(claim);
  return table;
}

}  // namespace stopwatch
