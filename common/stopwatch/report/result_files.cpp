#include "stopwatch/report/result_files.hpp"

#include <map>
#include <tuple>

#include "stopwatch/core/errors.cuh"
#include "stopwatch/report/formats.hpp"

namespace stopwatch {
namespace {

std::string first_wrong_result(const Results& results) {
  for (const Table& table : results.tables) {
    for (const Row& row : table.rows) {
      if (row.impossible) {
        return concat("impossible time in '", row.name,
                      "': the GPU cannot do the counted work so fast");
      }
      if (row.correct != false) continue;
      return concat(row.failed ? "error in '" : "wrong result in '", row.name, "': ", row.fault);
    }
  }
  return "";
}

std::string size_limit_text() {
  return concat("larger than ", bytes_text(max_result_bytes), ", the limit for a result file");
}

}  // namespace

ResultFiles::Target::Target(Kind kind, std::string flag, const std::string& name)
    : kind(kind), flag(std::move(flag)), file(name) {
  if (!file.is_regular()) return;
  std::filesystem::path path = std::filesystem::is_symlink(name) ? file.path() : name.c_str();
  failed.emplace(path.replace_extension(".failed" + path.extension().string()).string());
}

ResultFiles::ResultFiles(const FileNames& names, OwnFile own) : own_(std::move(own)) {
  if (!names.json.empty()) targets_.emplace_back(Kind::json, "--json", names.json);
  if (!names.csv.empty()) targets_.emplace_back(Kind::csv, "--csv", names.csv);
  if (!names.own.empty()) targets_.emplace_back(Kind::own, own_.flag, names.own);
}

void ResultFiles::start(Results run) const {
  std::map<std::filesystem::path, std::string> writers;
  const auto check = [&](const Target& target, const detail::OutputFile& file) {
    file.require_writable();
    const auto [first, is_new] = writers.emplace(file.path(), target.flag);
    if (!is_new) {
      throw UsageError(concat(first->second, " and ", target.flag, " both write to '", file.name(),
                              "'. Use a different file for each"));
    }
  };
  for (const Target& target : targets_) {
    check(target, target.file);
    if (target.failed) check(target, *target.failed);
    require_replaceable(target);
  }
  run.error = "the run did not finish";
  mark_as_stale(run);
}

void ResultFiles::protect_gpu_results(const Results& run) const {
  const std::string error = why_no_gpu(run);
  if (!error.empty()) throw std::runtime_error(error);
}

std::string ResultFiles::save(RunOutput output) {
  if (own_.start.empty()) {
    own_.start = output.own_text.substr(0, output.own_text.find_first_of("0123456789\n"));
  }
  Results& results = output.results;
  try {
    if (results.error.empty()) results.error = why_failed(output);
    if (!results.error.empty() && results.date.empty()) results.date = date_now();
    const std::string beside = write(output);
    if (beside.empty()) return results.error;
    return concat(results.error, ". The earlier results were kept, and this run is in ", beside);
  } catch (const std::exception& cause) {
    results.error += concat(results.error.empty() ? "" : ". Nothing was saved: ", cause.what());
    try_to_mark_as_stale(results);
    return results.error;
  }
}

void ResultFiles::mark_named_files(const std::vector<std::string>& arguments, const Results& run) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string flag = arguments[i].substr(0, arguments[i].find('='));
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    const std::string name = flag == arguments[i] ? next : arguments[i].substr(flag.size() + 1);
    if (flag == "--json") ResultFiles(FileNames{.json = name}).try_to_mark_as_stale(run);
    if (flag == "--csv") ResultFiles(FileNames{.csv = name}).try_to_mark_as_stale(run);
  }
}

std::string ResultFiles::text_for(Kind kind, const RunOutput& output) {
  if (kind == Kind::json) return to_json(output.results, output.more_fields);
  return kind == Kind::csv ? to_csv(output.results) : output.own_text;
}

std::optional<detail::FileContents> ResultFiles::contents_of(Kind kind,
                                                             const std::string& text) const {
  if (kind == Kind::json) return detail::json_contents(text);
  return kind == Kind::csv ? detail::csv_contents(text) : detail::own_contents(text, own_);
}

// Returns what the file contains now. Throws if that must not be replaced.
detail::FileContents ResultFiles::inspect(Kind kind, const detail::OutputFile& file) const {
  const auto refusal = [&](const std::string& why) {
    return UsageError(concat("'", file.name(), "' is ", why,
                             ", so it was kept. Choose another name, or delete it first"));
  };
  if (file.earlier_bytes() > max_result_bytes) throw refusal(size_limit_text());
  if (const auto contents = contents_of(kind, file.earlier_text())) return *contents;
  if (kind == Kind::own) throw refusal("not a file that " + own_.flag + " wrote");
  throw refusal(
      concat("not a result file in our ", kind == Kind::json ? "JSON" : "CSV", " format"));
}

void ResultFiles::require_replaceable(const Target& target) const {
  std::ignore = inspect(target.kind, target.file);
  if (target.failed) std::ignore = inspect(target.kind, *target.failed);
}

std::string ResultFiles::why_no_gpu(const Results& run) const {
  if (run.device) return "";
  for (const Target& target : targets_) {
    if (!inspect(target.kind, target.file).has_gpu) continue;
    return concat("'", target.file.name(), "' contains GPU results, but there is no usable GPU",
                  run.no_gpu_cause.empty() ? "" : ": ", run.no_gpu_cause,
                  ". Choose another name, or delete it first");
  }
  return "";
}

std::string ResultFiles::why_failed(const RunOutput& output) const {
  if (std::string error = first_wrong_result(output.results); !error.empty()) return error;
  if (std::string error = why_no_gpu(output.results); !error.empty()) return error;
  for (const Target& target : targets_) {
    const detail::FileContents earlier = inspect(target.kind, target.file);
    const detail::FileContents now =
        contents_of(target.kind, text_for(target.kind, output)).value_or(detail::FileContents{});
    // Without a GPU, some lessons only count, so rows that have no time are results too.
    const bool loses_times = earlier.has_gpu && earlier.has_times && !now.has_times;
    if (loses_times || (earlier.has_rows && !now.has_rows)) {
      return concat("'", target.file.name(), "' contains results, but this run measured nothing");
    }
  }
  return "";
}

// No file is replaced until all are written. Returns the names of those saved beside earlier ones.
std::string ResultFiles::write(const RunOutput& output) const {
  std::vector<const detail::OutputFile*> written, obsolete;
  std::string beside;
  for (const Target& target : targets_) {
    const std::string text = text_for(target.kind, output);
    if (text.empty()) continue;
    if (text.size() > max_result_bytes) {
      throw std::runtime_error(concat("'", target.file.name(), "' would be ", size_limit_text(),
                                      ". Save fewer results in each run"));
    }
    require_replaceable(target);  // Another program may have written it during the run.
    const detail::OutputFile* file = &target.file;
    if (target.failed) {
      const bool has_earlier = !inspect(target.kind, target.file).is_empty;
      if (has_earlier && !output.results.error.empty()) {
        file = &*target.failed;
        beside += concat(beside.empty() ? "'" : " and '", file->name(), "'");
      } else {
        obsolete.push_back(&*target.failed);
      }
    }
    file->write(text);
    written.push_back(file);
  }
  for (const detail::OutputFile* file : written) file->commit();
  for (const detail::OutputFile* file : obsolete) file->remove();
  return beside;
}

// Saves the run's error, without its rows, beside each earlier JSON or CSV file.
void ResultFiles::mark_as_stale(const Results& run) const {
  const RunOutput mark = {.results = {.lesson = run.lesson,
                                      .cuda_version = run.cuda_version,
                                      .debug_build = run.debug_build,
                                      .date = date_now(),
                                      .error = run.error}};
  for (const Target& target : targets_) {
    if (target.kind == Kind::own || !target.failed) continue;
    if (inspect(target.kind, target.file).is_empty) continue;
    require_replaceable(target);
    target.failed->write(text_for(target.kind, mark));
    target.failed->commit();
  }
}

void ResultFiles::try_to_mark_as_stale(const Results& run) const {
  try {
    mark_as_stale(run);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run reports its own error.
  }
}

}  // namespace stopwatch
