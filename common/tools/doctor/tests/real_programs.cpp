// Tests the tracer and the analysis together, on a GPU. Other work on the GPU can change the
// findings, so do not run these tests in parallel with others.
#include <algorithm>
#include <cmath>
#include <future>
#include <iterator>
#include <numeric>
#include <regex>

#include "run_doctor.hpp"
#include "testing/skipping.hpp"

namespace {

const std::string programs = BUILD_FOLDER "/checks/doctor-programs";

Command matches(const std::string& text, const std::string& pattern) {
  const std::regex compiled(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), compiled, 1), {}};
}

double sum_of(const Command& numbers) {
  return std::transform_reduce(numbers.begin(), numbers.end(), 0.0, std::plus{},
                               [](auto& one) { return std::stod(one); });
}

struct Run {
  Run(Command program, const std::string& name, bool is_fixed) {
    const std::string file = std::filesystem::absolute(name + (is_fixed ? ".fixed.json" : ".json"));
    program.insert(program.begin(), {doctor_program, "--strict", "--json", file, "--"});
    program.push_back(name);
    if (is_fixed) program.emplace_back("fixed");
    outcome = runners::run(program);
    json = text_of(file);
  }

  [[nodiscard]] Command values_of(const std::string& field) const {
    return matches(json, "[{ ]\"" + field + R"re(": "?([^",}]+))re");
  }

  // Every time that the program printed is in the result file, within 1% or 2 us.
  void check_times() const {
    const Command printed = matches(outcome.output, R"((?:^|\n|total: )([\d.]+) us(?=\n))");
    CHECK(std::abs(sum_of(values_of("total_us")) - sum_of(printed)) <=
          std::max(0.01 * sum_of(printed), 2.0 * printed.size()));
  }

  runners::Outcome outcome;
  std::string json;
};

std::string source_line(const std::string& location) {
  const std::size_t colon = location.rfind(':');
  std::ifstream file(TESTS_FOLDER "/programs/" + location.substr(0, colon));
  std::string line;
  for (int i = std::stoi(location.substr(colon + 1)); i > 0; --i) std::getline(file, line);
  return line;
}

void check_mistake(const Run& run, const std::string& id) {
  INFO(run.outcome.output);
  const Command found = matches(run.json, R"re(\{"id": "([a-z-]+)", "location")re");
  REQUIRE(!found.empty());
  CHECK(found[0] == id);
  CHECK(contains(source_line(run.values_of("location")[0]), "start"));
  CHECK(std::ranges::count(run.outcome.output.substr(run.outcome.output.find("Timing doctor")),
                           '\n') <= 20);
  if (id != "failed-call") run.check_times();
}

// After the fix, the timer reads what the GPU needed, plus the time for a launch and a wait.
void check_fixed(const Run& run, double overhead_us) {
  INFO(run.outcome.output);
  REQUIRE(run.outcome.code == 0);
  run.check_times();
  const double work_us = std::stod(run.values_of("work_us").at(0));
  CHECK(std::abs(std::stod(run.values_of("median_us").at(0)) - work_us) <=
        0.1 * work_us + overhead_us);
}

// A program's name starts with the finding that must come first.
void check_program(const std::string& name, const Run& run) {
  INFO(name);
  const std::string id = name.substr(0, name.find('.'));
  if (id == "correct") {
    CHECK_MESSAGE(run.outcome.code == 0, run.outcome.output);
  } else if (id == "unchecked") {
    CHECK(run.outcome.code == 1);
    CHECK_MESSAGE(contains(run.outcome.output, "Nothing was checked."), run.outcome.output);
  } else {
    check_mistake(run, id);
  }
}

bool has_a_fix(const std::string& name) {
  return !name.starts_with("correct") && !name.starts_with("unchecked");
}

Command names_of(const Command& program) { return matches(runners::run(program).output, "(\\S+)"); }

}  // namespace

TEST_CASE(
    "each mistake in C++ is named with its line, its fix is right, and no correct program is "
    "accused") {
  if (!testing::can_run()) return;
  const testing::ScratchFolder folder;
  const Command names = names_of({programs});
  REQUIRE(names.size() >= 50);
  for (const std::string& name : names) {
    SUBCASE(name.c_str()) {
      check_program(name, Run({programs}, name, false));
      if (has_a_fix(name)) check_fixed(Run({programs}, name, true), 60);
    }
  }
}

TEST_CASE("a build with -G and without machine code is named") {
  if (!testing::can_run()) return;
  const testing::ScratchFolder folder;
  for (const std::string name : {"debug-build.arithmetic", "first-launch.jit"}) {
    const Run run({programs + "-debug"}, name, false);
    check_program(name, run);
    CHECK_MESSAGE(contains(run.outcome.output, name.ends_with("jit") ? "JIT compilation" : "-G"),
                  run.outcome.output);
    check_fixed(Run({programs}, name, true), 60);
  }
}

TEST_CASE(
    "the doctor works without -g, with the shared runtime and with per-thread default streams") {
  if (!testing::can_run()) return;
  const testing::ScratchFolder folder;
  for (const std::string name :
       {"no-sync.inside-a-correct-total", "first-launch.cublas", "correct.blocking-stream",
        "correct.warm-up-between-two-timers", "correct.cpu-work-while-the-gpu-works",
        "correct.warms-up-until-a-deadline"}) {
    const std::string output = Run({programs + "-plain"}, name, false).outcome.output;
    const std::string id = name.substr(0, name.find('.'));
    CHECK_MESSAGE(contains(output, id == "correct" ? "No findings" : "[" + id + "]"), output);
    CHECK_MESSAGE(contains(output, "Build with -g"), output);
  }
}

TEST_CASE("the same holds in PyTorch, Triton, CuPy and JAX") {
  if (!testing::can_run()) return;
  if (runners::run({"python3", "-c", "import cupy, jax, torch, tqdm, triton"}).code != 0) {
    return testing::skip("PyTorch, Triton, CuPy, JAX and tqdm");
  }
  const testing::ScratchFolder folder;
  const Command program = {"python3", TESTS_FOLDER "/programs/programs.py"};
  const Command names = names_of(program);
  REQUIRE(names.size() >= 20);
  constexpr std::size_t at_once = 4;  // The programs take turns on the GPU.
  for (std::size_t first = 0; first < names.size(); first += at_once) {
    std::map<std::pair<std::string, bool>, std::future<Run>> runs;
    for (std::size_t i = first; i < std::min(first + at_once, names.size()); ++i) {
      for (const bool is_fixed : {false, true}) {
        if (is_fixed && !has_a_fix(names[i])) continue;
        runs[{names[i], is_fixed}] = std::async(
            std::launch::async, [&, i, is_fixed] { return Run(program, names[i], is_fixed); });
      }
    }
    for (auto& [key, run] : runs)
      key.second ? check_fixed(run.get(), 600) : check_program(key.first, run.get());
  }
  // The fix is in the program's framework, whichever others are installed.
  CHECK(contains(Run(program, "no-sync.cupy", false).outcome.output, "cupy.cuda.Device()"));
}

TEST_CASE("a program that uses CUPTI itself gets a clear message") {
  if (!testing::can_run()) return;
  Doctor the;
  the.run(1, {"--strict", "--", programs, "traces-itself"});
  the.says("another tool is using it");
}
