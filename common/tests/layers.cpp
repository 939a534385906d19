// The include rule: a layer of the library may include only timer.cuh and the layers before it.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

namespace fs = std::filesystem;

const std::vector<std::string> layers = {"core", "verify", "timing", "report", "study", "course"};

bool may_include(const std::string& layer, const std::string& header) {
  const auto end = std::ranges::find(layers, layer) + 1;
  const auto holds_it = [&](const std::string& one) {
    return header.starts_with("stopwatch/" + one + "/");
  };
  return header == "timer.cuh" ||
         (header.find("..") == std::string::npos && std::any_of(layers.begin(), end, holds_it));
}

// Returns the project headers that a file includes, with quotes or with angle brackets.
std::vector<std::string> includes_of(const fs::path& path) {
  std::vector<std::string> headers;
  std::ifstream file(path);
  REQUIRE(file.is_open());
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("#include")) continue;
    const std::size_t open = line.find_first_of("\"<");
    const std::string header =
        line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    if (line[open] == '"' || fs::is_regular_file(fs::path(COMMON_FOLDER) / header))
      headers.push_back(header);
  }
  return headers;
}

}  // namespace

TEST_CASE("the include rule rejects a later layer and anything outside the layers") {
  CHECK(may_include("study", "stopwatch/report/table.hpp"));
  for (const char* header : {"stopwatch/course/lesson.hpp", "stopwatch/lesson.hpp", "stopwatch.cuh",
                             "stopwatch/core/../course/lesson.hpp", "testing/trial.cuh"}) {
    CHECK_FALSE(may_include("study", header));
  }
}

TEST_CASE("every file of the library follows the include rule") {
  const fs::path common = COMMON_FOLDER;
  for (const auto& entry : fs::recursive_directory_iterator(common / "stopwatch")) {
    const fs::path file = entry.path().lexically_relative(common / "stopwatch");
    if (!entry.is_regular_file() || !file.has_parent_path()) continue;  // Those are not in a layer.
    const std::string layer = file.begin()->string();
    REQUIRE_MESSAGE(std::ranges::count(layers, layer) == 1, layer, " is not a layer");
    for (const std::string& header : includes_of(entry.path())) {
      CHECK_MESSAGE(may_include(layer, header), file.string(), " includes ", header);
    }
  }
  CHECK(includes_of(common / "timer.cuh").empty());
  const std::vector<std::string> umbrella = includes_of(common / "stopwatch.cuh");
  CHECK_FALSE(umbrella.empty());
  for (const std::string& header : umbrella) CHECK_MESSAGE(may_include("course", header), header);
}
