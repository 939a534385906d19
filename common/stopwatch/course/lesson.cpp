#include "stopwatch/course/lesson.hpp"

#include <iostream>

#include "stopwatch/core/open_device.hpp"
#include "stopwatch/course/options.hpp"
#include "stopwatch/report/layout.hpp"
#include "stopwatch/report/result_files.hpp"

namespace stopwatch {
namespace {

std::string machine_text(const Results& results) {
  const std::string build =
      concat("CUDA ", results.cuda_version, ". ", results.debug_build ? warning::debug_build : "");
  if (!results.device) {
    return concat("No usable GPU: ", results.no_gpu_cause, ". Built with ", build);
  }
  return concat(results.device->name, ", theoretical peak bandwidth ",
                fixed(results.device->peak_gbps, 0), " GB/s, L2 cache ",
                bytes_text(results.device->l2_bytes), ", ", build);
}

// A shell can change what the user typed. For example, cmd.exe turns 2^28 into 228.
std::string size_text(const About& about, const Options& options) {
  if (options.shape && options.depth) {
    return concat("Size: ", options.shape->text(), "x", *options.depth, " (M x N x K).\n");
  }
  if (options.shape)
    return concat("Size: ", options.shape->rows, " x ", options.shape->cols,
                  " (rows x columns).\n");
  if (!options.size) return "";
  return concat("Size: ", *options.size, about.size_is_bytes ? " byte" : " element",
                *options.size == 1 ? "" : "s", ".\n");
}

Results empty_results(const About& about) {
  return {.lesson = about.name,
          .cuda_version = version_text(CUDART_VERSION),
          .debug_build = about.debug_build};
}

struct Ending {
  int exit_code = 0;
  std::string error{};
};

// Call it inside a catch block.
Ending ending_for_exception() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {2, error.what()};
  } catch (const NoGpu& cause) {
    return {3, concat("no usable GPU: ", cause.what())};
  } catch (...) {
    const std::string error = detail::current_error_text();
    return {1, error.empty() ? "the code threw an exception that has no message" : error};
  }
}

Ending strict_ending(const Results& results) {
  const auto failed = std::ranges::count_if(results.claims, &Claim::failed);
  if (failed == 0) return {};
  return {1, concat("--strict: ", failed, " of ", results.claims.size(),
                    " claims did not hold. The first is: ",
                    std::ranges::find_if(results.claims, &Claim::failed)->text)};
}

// Throws if the run cannot start, or if its command line turns out to be invalid.
Ending run_and_save(const About& about, const Options& options,
                    const std::function<void(Lesson&)>& experiments) {
  ResultFiles files({options.json, options.csv, options.own_file}, about.own_file);
  RunOutput output = {.results = empty_results(about)};
  files.start(output.results);

  std::optional<Lesson> lesson;
  Ending ending;
  try {
    lesson.emplace(about, options);
    files.protect_gpu_results(lesson->results());
    experiments(*lesson);
    lesson->conclude();
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    ending = ending_for_exception();
  }
  if (lesson) output = {.results = lesson->results(), .own_text = lesson->own_text()};
  output.results.error = ending.error;

  const std::string error = files.save(output);
  if (!error.empty()) return {std::max(ending.exit_code, 1), error};
  // The measurements are valid even if a claim did not hold, so they were saved.
  return options.strict ? strict_ending(output.results) : Ending{};
}

}  // namespace

Lesson::Lesson(const About& about, const Options& options)
    : RunReport(empty_results(about),
                {.cache = options.cache,
                 .repeats = options.repeats,
                 .debug_build = about.debug_build,
                 .sustained_seconds = options.sustained_seconds,
                 .timer = options.timer,
                 .unoptimized_host = about.unoptimized_host},
                options.json == "-" || options.csv == "-" || options.own_file == "-" ? 2 : 1),
      options_(options) {
  try {
    results_.device = open_device(options.device);
  } catch (const NoGpu& cause) {
    if (options.require_gpu) throw;
    if (options.device != 0) {
      throw UsageError(concat("--device '", options.device, "': there is no such GPU, because ",
                              cause.what(), ". Omit --device to run the parts that need no GPU"));
    }
    results_.no_gpu_cause = cause.what();
  }
  print(color_.bold + wrap(about.name + ": " + about.question) + color_.plain +
        wrap(machine_text(results_)) + size_text(about, options));
}

bool Lesson::gpu_for(const std::string& part) {
  if (!has_gpu()) results_.skipped.push_back(part);
  return has_gpu();
}

void Lesson::conclude() const {
  std::string claims;
  for (const Claim& claim : results_.claims) claims += claim_text(claim, color_);
  if (!claims.empty()) print(color_.bold + "Claims" + color_.plain + '\n' + claims);

  std::string skipped;
  for (const std::string& part : results_.skipped) skipped += wrap(part, "  - ");
  if (skipped.empty()) return;
  if (results_.lesson.find_first_of("0123456789") == 0) {  // Only lessons have a page.
    skipped +=
        wrap("The recorded output is in lessons/" + results_.lesson + "/experiments/README.md.");
  }
  print(color_.bold + "Skipped because there is no GPU" + color_.plain + '\n' + skipped);
}

std::size_t usual_count(const Lesson& lesson, std::size_t bytes_each) {
  if (lesson.options().size) return *lesson.options().size;
  return lesson.has_gpu() ? large_working_set_bytes() / 2 / bytes_each : 100'003;
}

int run(const About& about, int argc, const char* const* argv,
        const std::function<void(Lesson&)>& experiments) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Ending ending;
  try {
    const Options options = parse_options(about, arguments);
    if (options.help) {
      std::cout << help_text(about);
    } else {
      ending = run_and_save(about, options, experiments);
    }
  } catch (...) {
    ending = ending_for_exception();
    Results failed = empty_results(about);
    failed.error = ending.error;
    ResultFiles::mark_named_files(arguments, failed);
  }
  if (ending.exit_code == 0) return 0;
  std::ranges::replace_if(ending.error, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  show_progress("");
  std::cerr << about.name << ": " << ending.error << '\n';
  return ending.exit_code;
}

}  // namespace stopwatch
