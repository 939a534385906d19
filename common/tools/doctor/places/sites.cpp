#include "sites.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "analysis/names.hpp"
#include "statement.hpp"

namespace doctor {
namespace {

namespace fs = std::filesystem;
using Frames = std::vector<Frame>;

std::vector<Site> read_places(std::istream& places) {
  std::vector<Site> sites;
  for (std::string line; std::getline(places, line) && !places.eof();) {
    Fields fields(line);
    const auto text = [&] { return std::string(fields.word('\t')); };
    Site& site = sites.emplace_back(Site{.use = {.is_timer = text() == "clock"}});
    site.is_python = text() == "python";
    site.library = text();
    while (!fields.empty()) site.frames.push_back({fields.number<std::uint64_t>(), text(), text()});
  }
  return sites;
}

// For each address, addr2line prints it, and then a function and a "file:line" for each inlined
// call.
std::map<std::uint64_t, Frames> parse_addr2line(const std::string& output) {
  std::map<std::uint64_t, Frames> frames;
  std::istringstream lines(output);
  std::uint64_t address = 0;
  for (std::string function, place; std::getline(lines, function);) {
    if (function.starts_with("0x")) {
      address = std::stoull(function, nullptr, 16);
    } else if (std::getline(lines, place)) {
      const std::size_t colon = place.rfind(':');
      const std::uint64_t line = std::strtoull(place.c_str() + colon + 1, nullptr, 10);
      // Some versions of addr2line name nvcc's temporary file in place of a header.
      const bool has_line = line != 0 && !contains(place, {"/tmpxft_"});
      frames[address].push_back(has_line ? Frame{line, bare_name(function), place.substr(0, colon)}
                                         : Frame{address, bare_name(function)});
    }
  }
  return frames;
}

void add_lines(std::vector<Site>& sites, const std::function<Addr2line>& addr2line) {
  std::map<std::string, std::set<std::uint64_t>> addresses;
  for (const Site& site : sites) {
    for (const Frame& frame : site.frames) {
      if (!site.is_python) addresses[frame.file].insert(frame.line);
    }
  }
  std::map<std::string, std::map<std::uint64_t, Frames>> known;
  for (const auto& [file, all] : addresses) known[file] = parse_addr2line(addr2line(file, all));
  for (Site& site : sites) {
    if (site.is_python) continue;
    for (const Frame& frame : std::exchange(site.frames, {})) {
      Frames found = known[frame.file][frame.line];
      if (found.empty() || found[0].function == "??") {
        found = {{frame.line, fs::path(frame.file).filename()}};
      }
      // For an inlined static function, addr2line names the function that it was inlined into.
      if (found.size() > 1 && found[0].function == found.back().function) {
        found[0].function = "inlined in line " + std::to_string(found[1].line);
      }
      site.frames.insert(site.frames.end(), found.begin(), found.end());
    }
  }
}

bool is_cuda_runtime(const Frame& frame) {
  const std::string& name = frame.function;
  const bool is_api = name.starts_with("cuda") && std::isupper(name[4]) != 0 && frame.file.empty();
  return is_api || contains(name, {"cudart", "__device_stub"}) ||
         contains(frame.file, {"/cuda_runtime.h", "/crt/"});
}

// Without lines, a lambda of the user can be part of a function such as std::invoke.
bool is_installed_header(const Frame& frame) {
  return contains(frame.file,
                  {"/usr/include/", "/include/c++/", "/thrust/", "/cub/", "-packages/"}) ||
         contains(frame.function,
                  {"std::condition_variable", "std::this_thread", "std::__future", "thrust::"});
}

// This course's header and library. Some of their functions only call the user's code, or read the
// clock for it.
bool is_stopwatch(const Frame& frame) {
  const std::string_view space = "stopwatch::";
  const std::set<std::string> thin = {"now_us", "wall_us", "sample", "run", "run_bench"};
  return frame.file.ends_with("/timer.cuh") ||
         (frame.function.starts_with(space) && !thin.contains(frame.function.substr(space.size())));
}

// A program also contains code that its author did not write.
void keep_the_users_frames(Site& site) {
  Frames& frames = site.frames;
  std::erase_if(frames, [](const Frame& frame) { return frame.function == "_start"; });
  // A launch goes through two generated functions. The outer one has the kernel's name and line.
  const auto stub = std::ranges::find_if(
      frames, [](auto& one) { return contains(one.function, {"__device_stub"}); });
  if (frames.end() - stub > 2) frames.erase(stub + 1);
  if (std::erase_if(frames, is_cuda_runtime) > 0) site.use.is_timer = false;

  const auto user = std::find_if(frames.rbegin(), frames.rend(), is_stopwatch).base();
  if (site.library.empty() && user != frames.begin()) site.library = "timer.cuh";
  frames.erase(frames.begin(), user);
  if (site.library.empty() && !frames.empty() && is_installed_header(frames[0]))
    site.library = "a header";
  std::erase_if(frames, is_installed_header);
  if (!frames.empty() && !frames[0].file.empty()) {
    std::erase_if(frames, [](const Frame& frame) { return frame.file.empty(); });
  }
}

// `in_comment` says whether a /* comment is open, before the line and after it.
std::string without_comments(std::string_view line, bool is_python, bool& in_comment) {
  std::string code;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    if (quote == 0 && !is_python && rest.starts_with(in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++i;
    } else if (!in_comment) {
      if (quote == 0 && (rest[0] == '#' || (!is_python && rest.starts_with("//")))) break;
      const bool is_escaped = i > 0 && line[i - 1] == '\\';
      if (quote == 0 && (rest[0] == '"' || (is_python && rest[0] == '\''))) {
        quote = rest[0];
      } else if (rest[0] == quote && !is_escaped) {
        quote = 0;
      }
      code += rest[0];
    }
  }
  return code;
}

SourceLines read_source(const std::string& path) {
  SourceLines lines;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return lines;
  std::ifstream file(path);
  bool in_comment = false;
  for (std::string text; std::getline(file, text);) {
    Fields parts(text);  // A compiler also ends a line at a carriage return.
    do {
      const std::string code =
          without_comments(parts.word('\r'), path.ends_with(".py"), in_comment);
      lines.push_back(source::simplified(code.substr(0, source::longest_code)));
    } while (!parts.empty());
  }
  return lines;
}

// The path as the user knows it: from the current folder, or from the folder of Python's packages.
std::string short_path(const std::string& path) {
  const std::string packages = "-packages/";
  if (contains(path, {packages})) return path.substr(path.rfind(packages) + packages.size());
  std::error_code ignored;
  const std::string relative = fs::path(path).lexically_proximate(fs::current_path(ignored));
  return relative.starts_with("..") ? fs::path(path).filename().string() : relative;
}

}  // namespace

std::vector<Site> sites_of(std::istream& places, const std::function<Addr2line>& addr2line) {
  std::vector<Site> sites = read_places(places);
  add_lines(sites, addr2line);
  std::map<std::string, SourceLines> sources;
  const SourceOf source_of = [&](const std::string& file) -> const SourceLines& {
    return sources.contains(file) ? sources[file] : sources[file] = read_source(file);
  };
  std::map<std::string, std::size_t> reads_in_line;
  for (Site& site : sites) {
    if (!site.is_python) keep_the_users_frames(site);
    if (site.use.is_timer && site.library.empty()) {
      site.use = clock_use(site.frames, reads_in_line[site_line(site)]++, source_of);
    }
    if (!site.library.empty()) site.library = short_path(site.library);
    for (Frame& frame : site.frames) {
      if (!frame.file.empty()) frame.file = short_path(frame.file);
    }
  }
  mark_starts(sites);
  return sites;
}

}  // namespace doctor
