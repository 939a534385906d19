// Runs a lesson's experiments or example from the command line, with or without a GPU. The
// environment variable STOPWATCH_PROGRAM gives the program's path.
#include <regex>

#include "runners/process.hpp"
#include "scratch.hpp"
#include "skipping.hpp"

namespace {

namespace fs = std::filesystem;
using runners::Command, runners::contains, testing::text_of;

std::ptrdiff_t count(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), {});
}

struct Program : testing::ScratchFolder {
  Program() {
    const char* given = std::getenv("STOPWATCH_PROGRAM");
    REQUIRE(given != nullptr);
    path = given;
    name = path.stem().string();
  }

  void run(int expected_code, Command arguments) {
    arguments.insert(arguments.begin(), path.string());
    const runners::Outcome outcome = runners::run(arguments, false, "errors.txt");
    out = outcome.output;
    err = text_of("errors.txt");
    REQUIRE_MESSAGE(outcome.code == expected_code, arguments.back(), "\n", out, err);
  }

  // The program must fail with one line that matches `pattern`, and keep the earlier result file.
  void rejects(int code, const std::string& pattern, Command arguments) {
    const std::string before = text_of("kept.csv");
    arguments.insert(arguments.begin(), {"--csv", "kept.csv"});
    run(code, arguments);
    CHECK_MESSAGE(std::regex_match(err, std::regex(name + ": .*" + pattern + ".*\n")), err);
    CHECK(text_of("kept.csv") == before);
  }

  // Lesson 10 replaces its own trace, but not that of another profiler.
  void check_trace() {
    const Command short_run = {"--size", "100", "--repeats", "1", "--trace", "trace.json"};
    run(0, short_run);
    run(0, short_run);
    const std::string other = R"({"traceEvents": [{"pid": 1, "tid": 2, "ph": "X"}]})";
    std::ofstream("trace.json") << other;
    rejects(2, "'trace.json' is not a file that --trace wrote", short_run);
    CHECK(text_of("trace.json") == other);
  }

  void check_sizes(bool has_gpu, bool holds_data) {
    if (!contains(out, "--size")) return rejects(2, "'--size' is not a flag", {"--size", "10"});
    const bool has_three_sides = contains(out, "MxNxK");
    std::string beyond_memory = contains(out, "ROWSxCOLS") ? "2^20x2^20" : "2^40";
    if (has_three_sides) beyond_memory = "2^20x2^20x64";
    rejects(2, "--size '0'.*2\\^40", {"--size", "0"});
    if (holds_data)
      rejects(1, has_gpu ? "too little GPU memory" : "too little host memory",
              {"--size", beyond_memory});
    run(0, {"--size", "1", "--repeats", "1"});
    CHECK(contains(out, has_three_sides ? "\nSize: 1x1x1 " : "\nSize: 1 "));
  }

  fs::path path;
  std::string name, out, err;
};

}  // namespace

TEST_CASE_FIXTURE(Program, "the program runs, saves its results and rejects bad input") {
  run(0, {"--json", "-", "--csv", "kept.csv"});
  const std::string json = out;
  CHECK_MESSAGE(count(err, "[^\n]{101}") == 0, "A line is over 100 columns:\n", err);
  CHECK(json.starts_with("{\"format\": 1,\n \"lesson\": \"" + name + "\",\n"));
  CHECK(json.ends_with("]}\n"));
  const std::ptrdiff_t rows = count(json, R"(\n  \{"table_id": )");
  CHECK(rows > 0);
  CHECK(count(text_of("kept.csv"), "\n\"" + name + "\",") == rows);

  const bool has_gpu = !contains(json, "\"device\": null");
  CHECK(contains(json, "\"skipped\": []") == has_gpu);
  if (has_gpu) {
    CHECK(contains(err, "\nClaims\n"));
  } else {
    CHECK(contains(err, "No usable GPU: "));
    CHECK(contains(err, "lessons/" + name + "/experiments/README.md"));
    const std::string from_gpu =
        R"({"format": 1, "lesson": "a", "device": {"name": "A GPU"}, "rows": [{"name": "a"}]})";
    std::ofstream("gpu.json") << from_gpu;
    rejects(3, "no usable GPU", {"--strict", "--require-gpu", "--json", "gpu.json"});
    CHECK(contains(text_of("gpu.failed.json"), R"("error": "no usable GPU)"));
    rejects(1, "contains GPU results, but there is no usable GPU", {"--json", "gpu.json"});
    CHECK(text_of("gpu.json") == from_gpu);
    CHECK(contains(text_of("gpu.failed.json"), "contains GPU results"));
  }

  run(0, {"--help"});
  CHECK(count(out, "2\\^(?!40)") == 0);  // cmd.exe would remove the ^ from an example value.
  CHECK(count(out, "--repeats N.*1 to 100000") == 1);
  const bool has_trace = contains(out, "--trace");
  check_sizes(has_gpu, has_gpu || contains(json, "\"correct\""));
  if (has_trace) check_trace();
}

TEST_CASE_FIXTURE(Program, "the example runs, and its result is correct") {
  if (!testing::can_run()) return;
  run(0, {});
  CHECK(out.starts_with("GPU: "));
  CHECK_MESSAGE(count(out, R"(\b(nan|inf)\b)") == 0, out);
}

TEST_CASE_FIXTURE(Program, "without a GPU the example names its page") {
  run(0, {});  // CTest hides any GPU from this case.
  const std::string page = "lessons/" + name.substr(name.find('-') + 1) + "-[a-z-]+/README.md";
  CHECK_MESSAGE(std::regex_match(out + err, std::regex("No usable GPU.* " + page + "\n")), out,
                err);
}
