// Runs the doctor on the examples, as a user does.
// The emulator runs the example with n = 1003.
// The simulation shows times, with n = 524'288.
#include <doctest/doctest.h>

#include <filesystem>

#include "testing/runners/process.hpp"
#include "testing/skipping.hpp"

using runners::Command, runners::contains;

namespace {

std::string program(const std::string& name) { return BUILD_FOLDER "/bin/" + name; }

runners::Outcome examine(const std::string& example) {
  return runners::run({program("stopwatch-doctor"), "--strict", "--", example});
}

void check_findings(const runners::Outcome& outcome, const Command& ids) {
  CHECK(outcome.code == 1);
  for (const std::string& id : ids)
    CHECK_MESSAGE(contains(outcome.output, "[" + id + "]"), outcome.output);
}

}  // namespace

TEST_CASE("the doctor finds the example's three mistakes") {
  if (!testing::can_run()) return;
  check_findings(examine(program("example-13")), {"transfer", "allocation", "first-launch"});
}

TEST_CASE("the saved traces show the mistakes without a GPU") {
  const auto report = [](const std::string& name) {
    return runners::run(
        {program("stopwatch-doctor"), "--strict", "--trace", LESSON_FOLDER "/traces/" + name});
  };
  check_findings(report("example.trace"), {"transfer", "allocation", "first-launch"});
  check_findings(report("exercise.trace"), {"other-stream", "transfer"});
}

TEST_CASE("the doctor finds no mistake in the examples that time correctly") {
  if (!testing::can_run()) return;
  for (const std::string number : {"05", "07", "08", "09", "10", "11", "12", "15", "16"}) {
    const std::string example = program("example-" + number);
    if (!std::filesystem::exists(example)) return testing::skip("the other lessons' examples");
    const runners::Outcome outcome = examine(example);
    CHECK_MESSAGE(outcome.code == 0, example, "\n", outcome.output);
  }
}

TEST_CASE("the doctor trusts the library's timers") {
  if (!testing::can_run()) return;
  const std::string study = program("12-your-own-kernel");
  if (!std::filesystem::exists(study)) return testing::skip("lesson 12's experiments");
  const runners::Outcome outcome = examine(study);
  CHECK_MESSAGE(outcome.code == 0, outcome.output);
}

TEST_CASE("the doctor names what the other examples time on purpose") {
  if (!testing::can_run()) return;
  for (const auto& [number, id] :
       {std::pair("03", "host-gap"), {"06", "transfer"}, {"14", "launch-bound"}}) {
    const std::string example = program(std::string("example-") + number);
    if (!std::filesystem::exists(example)) return testing::skip("the other lessons' examples");
    check_findings(examine(example), {id});
  }
}

TEST_CASE("the experiments take no program, and name the command that does") {
  for (Command command :
       {Command{"--", "true"}, {"true"}, {"--strict", "true"}, {"--json", "unused.json", "true"}}) {
    command.insert(command.begin(), program("13-timing-doctor"));
    const runners::Outcome outcome = runners::run(command);
    CHECK(outcome.code == 2);
    CHECK_MESSAGE(contains(outcome.output, "stopwatch-doctor -- PROGRAM"), outcome.output);
  }
}
