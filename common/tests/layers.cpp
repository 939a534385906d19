// Tests which part of the repository may use which. docs/contributing.md has the rules as a table.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;  // Relative to the repository's root, with '/'.

const fs::path root = ROOT_FOLDER;

bool starts_with_any(const std::string& path, const Paths& starts) {
  return std::ranges::any_of(starts, [&](auto& start) { return path.starts_with(start); });
}

Paths operator+(Paths first, const Paths& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// timer.cuh, and the library's layers up to and including `last`.
Paths layers_up_to(const std::string& last) {
  Paths allowed = {"common/timer.cuh"};
  for (const std::string layer : {"core", "verify", "timing", "report", "study", "course"}) {
    allowed.push_back("common/stopwatch/" + layer + "/");
    if (layer == last) return allowed;
  }
  return {};
}

// The first `count` folders of a path, with a '/' at the end.
std::string folders_of(const std::string& path, int count) {
  std::size_t end = 0;
  for (int k = 0; k < count; ++k) end = path.find('/', end) + 1;
  return path.substr(0, end);
}

bool is_teaching_code(const std::string& file) {
  const std::string lesson = folders_of(file, 2);
  return file.starts_with("lessons/") &&
         starts_with_any(file.substr(lesson.size()),
                         {"example.cu", "kernels", "exercise/exercise", "exercise/solution"});
}

// The beginnings of the paths that `file` may include.
Paths allowed_for(const std::string& file) {
  const Paths library = {"common/timer.cuh", "common/stopwatch.cuh", "common/stopwatch/"};
  const Paths test_support = {"common/testing/", "common/emulator/"};
  if (file.starts_with("lessons/")) {
    const std::string lesson = folders_of(file, 2), part = folders_of(file, 3);
    Paths teaching = {"common/timer.cuh", lesson + "kernels"};
    if (is_teaching_code(file)) return teaching;
    if (part == lesson + "experiments/") return teaching + library + Paths{part};
    return teaching + library + test_support + Paths{part};
  }
  if (file.starts_with("common/tools/")) {
    const Paths own = {folders_of(file, 3)};
    const bool is_test = file.starts_with(own[0] + "tests/");
    return is_test ? own + library + test_support : own + layers_up_to("study");
  }
  if (file == "common/timer.cuh") return {};
  if (file.starts_with("common/stopwatch")) {
    const fs::path folder = fs::path(file).parent_path();
    const bool is_in_layer = folder != "common" && folder != "common/stopwatch";
    return is_in_layer ? layers_up_to(folder.filename().string()) : library;
  }
  if (file.starts_with("common/tests/")) return library + test_support + Paths{"common/tests/"};
  return file.starts_with("common/") ? library + test_support
                                     : Paths{"common/", "docs/", "lessons/"};
}

bool may_include(const std::string& file, const std::string& header) {
  return starts_with_any(header, allowed_for(file));
}

std::string text_of(const std::string& file) {
  std::ifstream in(root / file);
  REQUIRE(in.is_open());
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

// The files with these endings in a folder and its subfolders, except in build folders.
Paths files_in(const std::string& folder, const std::set<fs::path>& endings) {
  Paths files;
  for (fs::recursive_directory_iterator at(root / folder), end; at != end; ++at) {
    if (fs::exists(at->path() / "CMakeCache.txt")) at.disable_recursion_pending();
    if (!endings.contains(at->path().extension())) continue;
    files.push_back(at->path().lexically_relative(root).generic_string());
  }
  REQUIRE_FALSE(files.empty());
  return files;
}

Paths sources_in(const std::string& folder) {
  return files_in(folder, {".cu", ".cuh", ".cpp", ".hpp", ".h"});
}

// The project's files that `file` includes. A header in quotes must be one of them.
Paths includes_of(const std::string& file) {
  Paths headers;
  std::istringstream lines(text_of(file));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    const std::string name = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    std::vector<fs::path> places = {fs::path(file).parent_path(), "common"};
    if (line[open] == '"') places.insert(places.end(), {folders_of(file, 3), "common/emulator"});
    const auto place = std::ranges::find_if(
        places, [&](const fs::path& one) { return fs::is_regular_file(root / one / name); });
    if (place != places.end()) {
      headers.push_back((*place / name).lexically_normal().generic_string());
    } else if (line[open] == '"') {
      headers.push_back(name);
    }
  }
  return headers;
}

void check_not_mentioned(const Paths& files, const std::string& word) {
  for (const std::string& file : files) {
    CHECK_MESSAGE(text_of(file).find(word) == std::string::npos, file, " mentions ", word);
  }
}

}  // namespace

TEST_CASE("the include rule rejects each dependency that points the wrong way") {
  const std::string lesson = "lessons/08-transpose/", library = "common/stopwatch/";
  const std::pair<std::string, std::string> wrong[] = {
      {lesson + "example.cu", "common/stopwatch.cuh"},
      {lesson + "kernels/1_naive.cuh", "lessons/07-memory-bound-copy/kernels/1_naive.cuh"},
      {lesson + "exercise/solution.cu", "common/testing/grader.cuh"},
      {lesson + "exercise/grade.cu", lesson + "tests/wrong_kernels.cuh"},
      {lesson + "tests/check.cu", lesson + "experiments/steps.cuh"},
      {lesson + "experiments/main.cu", lesson + "tests/wrong_kernels.cuh"},
      {lesson + "experiments/main.cu", "common/tools/doctor/report.hpp"},
      {"common/tools/doctor/main.cpp", library + "course/lesson.hpp"},
      {"common/tools/doctor/main.cpp", "common/stopwatch.cuh"},
      {"common/tools/doctor/main.cpp", lesson + "kernels.cuh"},
      {library + "report/table.hpp", library + "study/study.cuh"},
      {library + "core/text.hpp", "common/emulator/api.hpp"},
      {"common/timer.cuh", library + "core/text.hpp"}};
  for (const auto& pair : wrong) {
    CHECK_MESSAGE(!may_include(pair.first, pair.second), pair.first, " may include ", pair.second);
  }
}

TEST_CASE("every source file follows the include rule") {
  for (const std::string& file :
       sources_in("common") + sources_in("lessons") + sources_in("docs")) {
    for (const std::string& header : includes_of(file)) {
      CHECK_MESSAGE(may_include(file, header), file, " includes ", header);
    }
  }
}

TEST_CASE("teaching code and the library do not know about the emulator") {
  Paths files = sources_in("lessons");
  std::erase_if(files, [](const std::string& file) { return !is_teaching_code(file); });
  for (const char* word : {"emulat", "Emulat", "EMULAT"}) check_not_mentioned(files, word);
  files = sources_in("common/stopwatch") + Paths{"common/timer.cuh"};
  for (const char* word : {"emulator", "EMULATOR"}) check_not_mentioned(files, word);
}

TEST_CASE("no tool runs code from the docs, and the build reads nothing from CI") {
  check_not_mentioned(files_in("common/tools", {".py", ".in", ".txt", ".cmake"}), "docs/tools");
  for (const char* folder : {"common", "lessons", "docs"}) {
    check_not_mentioned(files_in(folder, {".txt", ".cmake"}) + Paths{"CMakeLists.txt"}, "/.ci");
  }
}
