// stopwatch-doctor: runs a CUDA program, and reports what its timing really measured.
#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "analysis/read_trace.hpp"
#include "examine.hpp"
#include "report.hpp"
#include "stopwatch/core/driver.hpp"
#include "stopwatch/core/errors.cuh"
#include "stopwatch/report/result_files.hpp"

namespace {

using namespace stopwatch;
using doctor::Command;

constexpr const char* help =
    R"(Usage: stopwatch-doctor [FLAGS] -- [NAME=VALUE ...] PROGRAM [ARGUMENTS]
       stopwatch-doctor [FLAGS] --trace FILE

Runs a CUDA program, in C++ or Python, and reports on standard error what its timers really measured.
Running a program needs Linux and a GPU. Reading a saved trace needs neither.

  --tables           also show the parts of each timed region, and all kernels and transfers
  --json FILE        also save the report as a result file
  --strict           exit with code 1 if there is a finding, or if something was not checked
  --save-trace FILE  also save the trace
  --trace FILE       report on a saved trace, and run no program
  --help             show this text
  --version          show the version
  NAME=VALUE         set an environment variable, as in a shell

The exit code is the program's, with these exceptions:
  1         --strict failed, or the doctor itself did
  2         an invalid command line, or a FILE of the wrong kind
  126, 127  the program cannot be run, or does not exist
)";

struct Request {
  std::string json, save_trace, trace;
  bool tables = false;
  bool help = false;
  bool version = false;
  bool strict = false;
  Command variables;
  Command command;
};

// True for NAME=VALUE, but not for a path such as ./size=4/program.
bool sets_a_variable(const std::string& word) {
  const std::size_t equals = word.find('=');
  const auto is_in_name = [](char c) {
    return c == '_' || std::isalnum(c, std::locale::classic());
  };
  return equals != std::string::npos && equals > 0 &&
         std::ranges::all_of(word.substr(0, equals), is_in_name);
}

void set_file(std::string& file, const std::string& flag, const std::string& name) {
  if (name.empty() || looks_like_flag(name)) throw UsageError(flag + " needs a file name");
  if (name == "-")
    throw UsageError(flag + " '-': the program uses standard input and output. Name a file");
  if (!file.empty()) throw UsageError(flag + " is given twice");
  file = name;
}

Request parse(const Command& arguments) {
  Request request;
  const std::map<std::string, bool*> switches = {{"--strict", &request.strict},
                                                 {"--tables", &request.tables},
                                                 {"--help", &request.help},
                                                 {"-h", &request.help},
                                                 {"--version", &request.version}};
  const std::map<std::string, std::string*> files = {{"--json", &request.json},
                                                     {"--save-trace", &request.save_trace},
                                                     {"--trace", &request.trace}};
  auto next = arguments.begin();
  while (next != arguments.end() && next->starts_with("-")) {
    const std::string flag = *next++, name = flag.substr(0, flag.find('='));
    if (flag == "--") break;
    if (switches.contains(flag)) {
      *switches.at(flag) = true;
    } else if (files.contains(flag)) {
      set_file(*files.at(flag), flag, next != arguments.end() ? *next++ : "");
    } else if (files.contains(name)) {
      set_file(*files.at(name), name, flag.substr(name.size() + 1));
    } else {
      throw UsageError("'" + flag + "' is not a flag of the doctor. --help lists the flags");
    }
  }
  while (next != arguments.end() && sets_a_variable(*next)) request.variables.push_back(*next++);
  request.command.assign(next, arguments.end());
  const bool has_program = !request.command.empty() && !request.command[0].empty();
  if (!request.trace.empty() && (has_program || !request.save_trace.empty())) {
    throw UsageError(
        "--trace reads a saved trace, so it takes no program. To save one, use --save-trace");
  }
  if (!has_program && request.trace.empty() && !request.help && !request.version) {
    throw UsageError(
        "name the program to examine, with no quotes around the whole command, as in: "
        "-- ./my_program its arguments");
  }
  return request;
}

std::string version() {
  const std::string number = DOCTOR_VERSION;  // A lesson that is built alone does not know it.
  return concat("stopwatch-doctor ", number.empty() ? "(unknown version)" : number);
}

// stopwatch-compare matches files by `lesson`, so that name must not change.
Results empty_results() {
  return {.lesson = "13-timing-doctor",
          .cuda_version = version_text(CUDART_VERSION),
          .date = date_now()};
}

std::string message_line(const std::string& text) { return "stopwatch-doctor: " + text + '\n'; }

// Makes a write to a closed pipe, or beyond the limit for a file's size, fail without a signal.
// Call it only when the program has ended, because the program would inherit it.
void survive_failed_writes() {
#ifdef __linux__
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

// The next file to be opened, such as the GPU's device file, would take the place of a closed
// standard stream, and get the report. The program still finds that stream closed.
void hold_closed_streams() {
#ifdef __linux__
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
#endif
}

// Returns why there is nothing to report, or an empty string.
std::string why_not_traced(const doctor::Summary& summary) {
  if (summary.calls > 0) return "";
  if (!summary.problem.empty())
    return "the program ran, but CUPTI cannot trace it: " + summary.problem;
  return "the program made no CUDA call that reached the driver. It may have found no GPU, or it "
         "may start a profiler or clear its environment variables";
}

// Returns false if the text was lost. A reader that has stopped, such as head, does not want it.
bool print_report(const std::string& text) {
  return std::fputs(text.c_str(), stderr) >= 0 || errno == EPIPE;
}

doctor::Examination read_saved_trace(const std::string& name) try {
  std::ifstream file(name);
  if (!file) throw std::runtime_error(std::generic_category().message(errno));
  doctor::TraceReader reader;
  reader.read(file);
  return {.diagnosis = doctor::Diagnosis(reader.finish())};
} catch (const std::exception& cause) {
  throw UsageError("cannot read '" + name + "': " + cause.what());
}

void require_trace_or_nothing(const Request& request) {
  const detail::OutputFile file(request.save_trace);
  std::string word;
  std::ifstream earlier(file.is_regular() ? file.path() : "");
  if (!file.is_regular() || (earlier >> std::setw(40) >> word &&
                             !std::string(doctor::trace_header).starts_with(word + " "))) {
    throw UsageError("--save-trace: '" + file.name() + "' is not a trace, so it is not replaced");
  }
  if (!request.json.empty() && detail::OutputFile(request.json).path() == file.path()) {
    throw UsageError("--json and --save-trace name the same file");
  }
  file.require_writable();
}

doctor::Examination run_program(const Request& request) {
  if (!request.save_trace.empty()) require_trace_or_nothing(request);
#ifdef DOCTOR_CAN_TRACE
  doctor::Examination examination =
      doctor::examine(request.variables, request.command, request.save_trace);
  auto& device = examination.diagnosis.summary.device;
  if (device && !request.json.empty()) device->driver = detail::driver_version();
  return examination;
#elif defined(__linux__)
  throw std::runtime_error(
      "this build has no CUPTI. Install the CUDA Toolkit's CUPTI package, and run CMake again");
#else
  throw std::runtime_error("running a program needs Linux. On Windows, try it in WSL");
#endif
}

int run_doctor(const Request& request) {
  ResultFiles files(FileNames{.json = request.json});
  RunOutput output = {.results = empty_results()};
  Results& results = output.results;
  files.start(results);

  const auto [ending, diagnosis, own_error] =
      request.trace.empty() ? run_program(request) : read_saved_trace(request.trace);
  survive_failed_writes();
  results.error =
      concat(ending.error, ending.error.empty() || own_error.empty() ? "" : ", and ", own_error);
  const std::string not_traced = why_not_traced(diagnosis.summary);
  bool is_printed = true;
  if (own_error.empty() || not_traced.empty()) {
    is_printed = print_report(not_traced.empty() ? report_text(diagnosis, request.tables)
                                                 : message_line(not_traced));
    add_to_result_file(diagnosis, output);
    if (!results.device)
      results.no_gpu_cause = not_traced.empty() ? "the trace has no GPU work" : not_traced;
  }

  const std::string error = files.save(output);
  if (!error.empty()) std::cerr << message_line(error);
  if (ending.code != 0) return ending.code;
  const bool is_clean = diagnosis.findings.empty() && diagnosis.unchecked.empty();
  return !error.empty() || !is_printed || (request.strict && !is_clean) ? 1 : 0;
}

// Also marks the results of an earlier run as stale.
int fail(int code, const std::string& message, const Command& arguments) {
  survive_failed_writes();
  Results failed = empty_results();
  failed.error = message;
  const Command flags(arguments.begin(), std::ranges::find(arguments, "--"));
  ResultFiles::mark_named_files(flags, failed);
  std::cerr << message_line(message);
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  const Command arguments(argv + 1, argv + argc);
  hold_closed_streams();
  try {
    const Request request = parse(arguments);
    if (!request.help && !request.version) return run_doctor(request);
    std::cout << (request.help ? help : version() + '\n');
    return 0;
  } catch (const UsageError& error) {
    return fail(2, error.what(), arguments);
  } catch (const doctor::CannotRun& error) {
    return fail(error.code, error.what(), arguments);
  } catch (const std::exception& error) {
    return fail(1, error.what(), arguments);
  }
}
