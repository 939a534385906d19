// Saves the files of one run. save_json, run() and the doctor all follow this rule:
//
//   1. A file is replaced only by a file of its own kind.
//   2. A failed or empty run never replaces earlier results. It is saved beside them, as
//      NAME.failed.json, which shows that they are stale. The next good run deletes that file.
#pragma once

#include <list>

#include "stopwatch/report/file_contents.hpp"
#include "stopwatch/report/output_file.hpp"
#include "stopwatch/report/table.hpp"

namespace stopwatch {

// stopwatch-compare and the report have the same limit.
inline constexpr std::uint64_t max_result_bytes = std::uint64_t{64} << 20;

// An empty name means that the file was not requested.
struct FileNames {
  std::string json{};
  std::string csv{};
  std::string own{};
};

struct RunOutput {
  Results results{};
  std::string own_text{};                                          // For the lesson's own file.
  std::vector<std::pair<std::string, std::string>> more_fields{};  // Names, and values as JSON.
};

class ResultFiles {
 public:
  explicit ResultFiles(const FileNames& names, OwnFile own = {});

  // Call it before measuring. It throws if a file cannot be written or must not be replaced. Then
  // it marks the earlier results as stale, because a run that crashes cannot do that later.
  void start(Results run) const;

  // Throws if the run has no GPU, but a file has results from one. `save` checks this too.
  void protect_gpu_results(const Results& run) const;

  // Returns why the run failed and where it was saved, or an empty string for a good run. A run
  // fails if it has an `error` or a wrong result, or if it has less than the file that it replaces.
  [[nodiscard]] std::string save(RunOutput output);

  // For a run that fails before it can start. `arguments` is its command line, which may be
  // invalid.
  static void mark_named_files(const std::vector<std::string>& arguments, const Results& run);

 private:
  enum class Kind : std::uint8_t { json, csv, own };

  struct Target {
    Target(Kind kind, std::string flag, const std::string& name);
    Kind kind;
    std::string flag;
    detail::OutputFile file;
    std::optional<detail::OutputFile> failed;  // NAME.failed.json. A pipe or a device has none.
  };

  [[nodiscard]] static std::string text_for(Kind kind, const RunOutput& output);
  [[nodiscard]] std::optional<detail::FileContents> contents_of(Kind kind,
                                                                const std::string& text) const;
  [[nodiscard]] detail::FileContents inspect(Kind kind, const detail::OutputFile& file) const;
  void require_replaceable(const Target& target) const;
  [[nodiscard]] std::string why_no_gpu(const Results& run) const;
  [[nodiscard]] std::string why_failed(const RunOutput& output) const;
  [[nodiscard]] std::string write(const RunOutput& output) const;
  void mark_as_stale(const Results& run) const;
  void try_to_mark_as_stale(const Results& run) const;

  std::list<Target> targets_;
  OwnFile own_;
};

// True for a word such as -h or --csv, which is not accepted as the value of another flag.
inline bool looks_like_flag(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

}  // namespace stopwatch
