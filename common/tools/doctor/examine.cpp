#include "examine.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "analysis/read_trace.hpp"
#include "places/sites.hpp"

namespace doctor {
namespace {

namespace fs = std::filesystem;
using stopwatch::concat;

// A new folder for temporary files. The destructor removes it.
struct TemporaryFolder {
  TemporaryFolder() {
    const char* chosen = std::getenv("TMPDIR");
    const std::string parent = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
    std::string name = fs::absolute(parent) / "stopwatch-doctor-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("cannot write the trace to '" + parent +
                               "': " + std::generic_category().message(errno) +
                               ". Set TMPDIR to a folder that you can write to");
    }
    path = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  fs::path path;
};

// The helper files are found relative to this program, wherever it is installed.
std::string helper(const std::string& name) {
  const fs::path program = fs::read_symlink("/proc/self/exe");
  std::string path = program.parent_path().parent_path() / "lib" / "cuda-stopwatch" / name;
  if (fs::exists(path)) return path;
  throw std::runtime_error("'" + path + "' is missing. Keep the folders bin and lib together");
}

// Returns NAME=VALUE, where the value is the variable's present one, and then `more`.
std::string extended(const char* name, const std::string& more) {
  const char* value = std::getenv(name);
  return concat(name, "=", value != nullptr && *value != 0 ? concat(value, ":") : "", more);
}

Command tracing_variables(const fs::path& folder) {
  std::string clocks = helper("libdoctor-clocks.so");
  if (contains(clocks, {" ", ":"})) {  // LD_PRELOAD is split at these, and has no escape for them.
    clocks = concat("/proc/", getpid(), "/fd/", open(clocks.c_str(), O_RDONLY | O_CLOEXEC));
  }
  return {"CUDA_INJECTION64_PATH=" + helper("libdoctor-tracer.so"),
          "STOPWATCH_DOCTOR_FOLDER=" + folder.string(), extended("LD_PRELOAD", clocks),
          extended("ASAN_OPTIONS", "verify_asan_link_order=0")};  // It wants to be loaded first.
}

// Without addr2line, the report has addresses in place of functions and lines.
std::string addr2line(const Runner& runner, const fs::path& folder, const std::string& file,
                      const std::set<std::uint64_t>& addresses) try {
  Command command = {"addr2line",  "--addresses", "--functions", "--inlines",
                     "--demangle", "-e",          file};
  for (const std::uint64_t address : addresses) command.push_back(concat(std::hex, address));
  const fs::path output = folder / "addr2line.txt";
  if (runner.run({}, command, output).code != 0) return "";
  return concat(std::ifstream(output).rdbuf());
} catch (const CannotRun&) {
  return "";
}

// The whole trace is these files, one after the other. Each process's sites come before its lines.
std::vector<fs::path> pieces_of_trace(const Runner& runner, const fs::path& folder) {
  std::map<std::pair<std::string, std::set<std::uint64_t>>, std::string> known;
  const auto look_up = [&](const std::string& file, const std::set<std::uint64_t>& addresses) {
    const auto [found, is_new] = known.try_emplace({file, addresses});
    return is_new ? found->second = addr2line(runner, folder, file, addresses) : found->second;
  };
  std::vector<fs::path> pieces = {folder / "header"};
  std::ofstream(pieces[0]) << trace_header << '\n';
  for (const fs::path& trace : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (trace.extension() != ".trace") continue;
    std::ifstream places(fs::path(trace).replace_extension(".places"));
    std::ofstream sites(pieces.emplace_back(fs::path(trace).replace_extension(".sites")));
    sites << "process\n";
    for (const Site& site : sites_of(places, look_up)) sites << "site " << site_line(site) << '\n';
    if (!sites.flush()) throw std::runtime_error("cannot write to '" + folder.string() + "'");
    pieces.push_back(trace);
  }
  return pieces;
}

void save_trace(const std::vector<fs::path>& pieces, const std::string& name) {
  const fs::path path = fs::weakly_canonical(name), draft = concat(path.string(), ".", getpid());
  std::ofstream file(draft);
  for (const fs::path& piece : pieces) {
    std::ifstream lines(piece);  // The last line of a killed process can be incomplete.
    for (std::string line; std::getline(lines, line) && !lines.eof();) file << line << '\n';
  }
  if (file.flush()) return fs::rename(draft, path);
  fs::remove(draft);
  throw std::runtime_error("cannot write '" + name + "'");
}

}  // namespace

Examination examine(const Command& variables, const Command& command,
                    const std::string& trace_file) {
  set_variables(variables);
  if (const char* other = std::getenv("CUDA_INJECTION64_PATH"); other != nullptr && *other != 0) {
    throw std::runtime_error(
        "CUDA_INJECTION64_PATH is already set, so another tool is tracing. "
        "Run the doctor on its own");
  }
  const Runner runner;  // It comes first, so that no signal can leave the folder behind.
  const TemporaryFolder folder;
  Examination result = {.ending = runner.run(tracing_variables(folder.path), command)};
  try {
    const std::vector<fs::path> pieces = pieces_of_trace(runner, folder.path);
    TraceReader reader;
    for (const fs::path& piece : pieces) {
      std::ifstream lines(piece);
      reader.read(lines);
    }
    result.diagnosis = Diagnosis(reader.finish());
    if (!trace_file.empty() && result.diagnosis.summary.processes > 0)
      save_trace(pieces, trace_file);
  } catch (const std::exception& cause) {
    result.error = cause.what();
  }
  return result;
}

}  // namespace doctor
