// The programs behind exercise-NN, progress, check and bench. Shell scripts replace the programs
// that they run. Each script produces one fixed outcome.
#include "testing/runners/process.hpp"
#include "testing/scratch.hpp"
#include "testing/skipping.hpp"

namespace {

namespace fs = std::filesystem;
using doctest::Contains;

void script(const fs::path& path, const std::string& code) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream(path) << "#!/bin/sh\n" << code << '\n';
  fs::permissions(path, fs::perms::owner_all);
}

// A target builds if its program exists.
struct Graders : testing::ScratchFolder {
  Graders() {
    script("my 'cmake'",
           R"(for target; do :; done; test -e "exercises/$target" -o -e "host/$target")");
    script("exercises/grade-1", "echo Verdict: passed");
    script("exercises/grade-2", "echo Hint: think; echo Verdict: too slow; exit 1");
    script("exercises/grade-11", "echo Hint: guess; echo Verdict: too slow; exit 1");
    script("host/grade-11-on-host", "echo Hint: cause; echo Verdict: too many loads; exit 1");
    script("exercises/grade-4", "exit 0");  // As if the reader's code had called exit(0).
    for (const std::string number : {"5", "6", "7", "9", "10"}) {
      script("exercises/grade-" + number, "echo Verdict: no usable GPU; exit 3");
    }
    script("host/grade-5-on-host", "echo Verdict: needs a GPU to judge it; exit 77");
    script("host/grade-10-on-host", "echo Verdict: passed on the CPU emulator");
    script("host/grade-6-on-host", "echo Stopped at n = 5; exit 1");
    script("exercises/grade-8", "echo Verdict: passed");
    script("host/grade-8-on-host", "echo Stopped: heap-buffer-overflow; exit 1");
    script("host/grade-9-on-host", "echo Stopped: it is in divergent code; exit 1");
  }

  static runners::Outcome run(const std::string& runner, runners::Command arguments) {
    arguments.insert(arguments.begin(),
                     {TOOLS_FOLDER "/" + runner, "./my 'cmake'", "Release", "cuda"});
    return runners::run(arguments);
  }

  static void expect(const std::string& lesson, int code, const std::string& detail,
                     const std::string& verdict) {
    const runners::Outcome outcome = run("run-exercises", {"grade", lesson});
    INFO(outcome.output);
    CHECK(outcome.code == code);
    CHECK(outcome.output.c_str() == Contains(detail.c_str()));
    const std::size_t last_line = outcome.output.rfind('\n', outcome.output.size() - 2) + 1;
    CHECK(outcome.output.substr(last_line).starts_with("Verdict: " + verdict));
  }
};

}  // namespace

TEST_CASE("exercise-NN ends with its verdict, and fails only for a wrong or slow answer") {
  NEEDS_LINUX();
  const Graders graders;
  Graders::expect("1-a", 0, "Building", "passed");
  Graders::expect("2-b", 1, "Hint: think\nEdit lessons/2-b/exercise/exercise.cu", "too slow");
  Graders::expect("3-c", 1, "Edit", "does not compile");
  Graders::expect("4-d", 1, "Edit", "wrong: the program ended early");
  Graders::expect("5-e", 0, "There is no usable GPU", "needs a GPU to judge it");
  Graders::expect("6-f", 1, "Stopped at n = 5", "wrong: the emulator");
  Graders::expect("7-g", 0, "There is no usable GPU", "needs a GPU: nvcc compiles");
  Graders::expect("8-h", 1, "Hint: That thread accessed memory outside", "wrong: the emulator");
  Graders::expect("9-i", 1, "Stopped", "wrong: a barrier in divergent code");
  Graders::expect("10-j", 0, "There is no usable GPU", "passed on the CPU emulator");
  Graders::expect(
      "11-k", 1,
      "longest.\nThe CPU emulator, which models a T4, counted too many loads.\nHint: cause",
      "too slow");
}

TEST_CASE("progress lists every verdict, and never fails") {
  NEEDS_LINUX();
  const Graders graders;
  const auto [code, output] =
      Graders::run("run-exercises", {"list", "1-a", "2-b", "3-c", "5-e", "7-g", "10-j"});
  CHECK(code == 0);
  for (const char* part :
       {"passed\n  2-b", "too slow\n  3-c", "does not compile\n  5-e", "to judge it\n  7-g",
        "needs a GPU: nvcc",
        "\n2 of 6 passed (1 on the CPU emulator), and 2 cannot be judged without a GPU"}) {
    CHECK(output.c_str() == Contains(part));
  }
}

TEST_CASE("progress shows no hints, so it does not run the emulator for a slow answer") {
  NEEDS_LINUX();
  const Graders graders;
  script("host/grade-11-on-host", "touch ran");
  CHECK(Graders::run("run-exercises", {"list", "11-k"}).output.c_str() == Contains("too slow"));
  CHECK(!std::filesystem::exists("ran"));
}

TEST_CASE("check counts each outcome, and says what it left out and why") {
  NEEDS_LINUX();
  const Graders graders;
  script("host/08-fine", "");
  script("ctest", R"(echo "$@"; cat >checks.xml <<END
<testcase name="a" status="run">
<testcase name="b, on the emulator" status="run">
<system-out>On the CPU emulator: one,
  and two.
Not this.
<testcase name="c" status="notrun">
<system-out>Skipped: checks that need a GPU.
<testcase name="d" status="fail">
END
exit 8)");
  const auto [code, output] =
      Graders::run("run-checks", {"./ctest", ".", "all", "08-fine", "09-broken"});
  CHECK(code == 1);
  CHECK(output.c_str() == Contains("-E ^build-|^09: .*, on the emulator$ "));
  CHECK(output.c_str() ==
        Contains("\n2 passed, 1 failed, 1 skipped\nSkipped: checks that need a GPU.\n"
                 "1 of those that passed ran on the emulator.\n"
                 "On the CPU emulator: one,\n  and two.\nNOT RUN: 09-broken"));
}

TEST_CASE("check-NN stops at its first failure, and ends with the cause") {
  NEEDS_LINUX();
  const Graders graders;
  script("host/all", "");
  const auto ending =
      [](const std::string& output) {
        std::ofstream("report.xml")
            << "<testcase name=\"a\" status=\"run\">\n<system-out>Failed: no.</system-out>\n"
            << "<testcase name=\"b\" status=\"fail\">\n<system-out>" << output << "</system-out>\n";
        script("ctest", "echo \"$@\"; cp report.xml checks.xml; exit 8");
        const runners::Outcome outcome = Graders::run("run-checks", {"./ctest", "^08:", "all"});
        CHECK(outcome.code == 1);
        return outcome.output.substr(outcome.output.find("--stop-on-failure\n\n") + 19);
      };
  const std::string start = "The check \"b\" failed:\n  ";
  CHECK(ending("x\nFailed: 1 &lt; 0\nFailed: y\n") == start + "1 < 0\n");
  CHECK(ending("Stopped in k:\n====\nan overflow\n#0 k\n") ==
        start + "Stopped in k: an overflow\n");
  CHECK(ending("GPU: x\nk is wrong\n\n") == start + "k is wrong\n");
}

TEST_CASE("bench runs every benchmark, ends with the missed goals, and fails if one program does") {
  NEEDS_LINUX();
  const testing::ScratchFolder folder;
  script("misses", R"(cat <<END
  NOT HELD  Fast.
            93%
  held      Exact.
            0.1%
END
exit 1)");
  script("elsewhere", "echo '  NOT HELD  Fast on another GPU.'");
  script("reaches", R"(echo '  held      Small.'; echo "saved" >"$2")");
  script("breaks", "exit 3");
  script("lesson", R"(echo '  NOT HELD  A claim.'; test "$1" != --strict)");
  const auto bench = [](runners::Command arguments) {
    arguments.insert(arguments.begin(), {TOOLS_FOLDER "/run-bench", "."});
    const auto [code, output] = runners::run(arguments);
    return std::to_string(code) + output.substr(output.rfind("\n\n") + 1);
  };
  CHECK(bench({"./misses", "./breaks", "./reaches", "--", "./elsewhere"}) ==
        "1\nGoals: 2 held, 2 missed.\n"
        "misses\n  NOT HELD  Fast.\n            93%\n"
        "elsewhere\n  NOT HELD  Fast on another GPU.\n"
        "FAILED: misses, with exit code 1.\nFAILED: breaks, with exit code 3.\n");
  CHECK(testing::text_of("reaches.json") == "saved\n");
  CHECK(bench({"./reaches", "--", "./lesson"}).starts_with("1\nGoals: 1 held, 1 missed."));
  CHECK(bench({"./elsewhere", "--", "true"}).starts_with("0\nGoals: 0 held, 1 missed."));
  CHECK(bench({"true", "--", "./lesson"}) == "0\nNo goal was measured.\n");
}
