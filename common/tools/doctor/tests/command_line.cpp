// Tests the doctor's command line without a GPU. The program that it examines is a shell command.
#include <csignal>

#include "invented_program.hpp"
#include "run_doctor.hpp"
#include "testing/other_locale.hpp"
#include "tracer/trace_file.hpp"

namespace fs = std::filesystem;

namespace {

// A shell command that leaves the files of a process, as if a CUDA program had run.
std::string replay(bool is_correct) {
  const std::string whole = timed_kernel(is_correct),
                    name = is_correct ? "correct.txt" : "mistimed.txt";
  std::ofstream(name) << whole.substr(whole.find("name")) << "device 13000 1 1 1 1 Invented GPU\n";
  return "cp " + name + " \"$STOPWATCH_DOCTOR_FOLDER/a.trace\"; ";
}

// Runs a bash script, in which $0 is the doctor and $1 is `argument`. Returns what it printed.
std::string bash(const std::string& script, const std::string& argument = "") {
  return runners::run({"bash", "-c", script, doctor_program, argument}).output;
}

void write_program(const std::string& name, const std::string& text) {
  std::ofstream(name) << text;
  fs::permissions(name, fs::perms::owner_all);
}

}  // namespace

TEST_CASE("the program's input, output, arguments and exit code pass through") {
  Doctor the;
  the.run(7, {"--", "sh", "-c", R"(printf '%s|' "$@"; echo own >&2; exit 7)", "sh", "--json", "a b",
              "", "$HOME"});
  CHECK(the.out == "--json|a b||$HOME|");
  CHECK(the.err.starts_with("own\nstopwatch-doctor: the program made no CUDA call"));
  CHECK(bash(R"(printf 'in\tput' | "$0" cat 2>/dev/null)") == "in\tput");
}

TEST_CASE("--help and --version need no program") {
  Doctor the;
  the.run(0, {"--help"});
  CHECK(the.out.starts_with("Usage: stopwatch-doctor "));
  the.run(0, {"--version"});
  CHECK(the.out.starts_with("stopwatch-doctor "));
}

TEST_CASE("a command line without a program is a usage error") {
  Doctor the;
  for (const Command& arguments : {Command{},
                                   {"--strict"},
                                   {"--strict", ""},
                                   {"--strict", "--"},
                                   {"--json", "a.json"},
                                   {"--", "A=1"},
                                   {"--", "A=1 ./program"}}) {
    the.run(2, arguments);
    the.says("name the program");
  }
}

TEST_CASE("variables before the program are set, as in a shell") {
  Doctor the;
  fs::create_directory("size=4");
  write_program("size=4/program", "#!/bin/sh\necho \"$A,$B_2,$1\"\n");
  the.run(0, {"--", "A=1=2", "B_2=a b", "./size=4/program", "C=3"});
  CHECK(the.out == "1=2,a b,C=3\n");
  the.run(0, {"A=", "B_2=b", "PATH=missing:size=4", "program"});
  CHECK(the.out == ",b,\n");
}

TEST_CASE("a program that cannot run gets the cause") {
  Doctor the;
  const auto fails = [&](int code, const std::string& program, const std::string& words) {
    the.run(code, {"--", program});
    the.says(words);
  };
  fails(127, "no-such-program", "'no-such-program': No such file or directory. It is in no folder");
  fails(127, "./no-such-program", "No such file or directory\n");
  fails(127, "python3 train.py", "remove the quotes");
  fails(127, "./program --size 4", "remove the quotes");
  fails(127, "./program\r", "the script that runs the doctor");
  fails(126, "./", "It is a folder");
  std::ofstream("train.py") << "print(1)\n";
  fails(127, "train.py", "needs ./ before its name");
  fails(126, "./train.py", "not executable");
  write_program("train.py", "print(1)\n");
  fails(126, "./train.py", "name its interpreter");
  write_program("script", "#!/no/such/shell\n");
  fails(127, "./script", "the interpreter in its first line does not: #!/no/such/shell");
  for (const std::string first_line : {"#!/bin/sh", "#!/usr/bin/env sh"}) {
    write_program("script", first_line + "\r\ntrue\r\n");
    fails(127, "./script", "Windows line endings (CRLF)");
  }
}

TEST_CASE("a TMPDIR that cannot be used is named, and the program does not start") {
  Doctor the;
  for (const std::string folder : {"missing", "errors.txt"}) {
    CHECK(contains(bash(R"(TMPDIR=$1 "$0" touch ran; echo "code $?")", folder),
                   "Set TMPDIR to a folder that you can write to\ncode 1"));
  }
  CHECK(!fs::exists("ran"));
  the.run(0, {"TMPDIR=", "true"});
}

TEST_CASE("a wrong flag gets a clear message") {
  Doctor the;
  the.run(2, {"--json", "a.json", "--json=b.json", "true"});
  the.says("given twice");
  the.run(2, {"--jsn", "a", "--", "true"});
  the.says("'--jsn' is not a flag");
  for (const Command& flags : {Command{"--json"}, {"--json", "-h"}, {"--json=--strict"}}) {
    Command arguments = flags;
    arguments.insert(arguments.end(), {"--", "true"});
    the.run(2, arguments);
    the.says("--json needs a file name");
  }
  the.run(1, {"--json", "missing/a.json", "--", "touch", "ran"});
  the.says("cannot write 'missing/a.json'");
  CHECK(!fs::exists("ran"));
  the.run(1, {"--", doctor_program, "--", "true"});
  the.says("another tool is tracing");
}

TEST_CASE("--json replaces only a result file") {
  Doctor the;
  for (const char* text : {"#!/bin/sh", R"({"format": 1, "indent": 4})"}) {
    std::ofstream("mine") << text;
    the.run(2, {"--json", "./mine"});
    the.run(2, {"--json", "./mine", "touch", "ran"});
    the.says("is not a result file");
    CHECK(text_of("mine") == text);
    CHECK(!fs::exists("ran"));
  }
  the.run(0, {"--json", "/dev/stderr", "--", "sh", "-c", "echo own >&2"});
  CHECK(the.err.starts_with("own\n"));
  CHECK(the.err.ends_with("\"skipped\": []}\n"));
}

TEST_CASE("a program that fails, or is not traced, keeps the earlier file and marks it as stale") {
  Doctor the;
  const std::string traced = replay(true);
  the.run(3, {"--json", "a.json", "--", "sh", "-c", traced + "exit 3"});
  CHECK(contains(text_of("a.json"), R"("error": "the program exited with code 3")"));
  the.run(0, {"--json", "a.json", "--", "sh", "-c", traced});
  const std::string good = text_of("a.json");
  CHECK(!contains(good, "\"error\""));

  const auto check_stale = [&](int code, Command arguments, const std::string& error) {
    arguments.insert(arguments.begin(), {"--json", "a.json"});
    the.run(code, arguments);
    CHECK(text_of("a.json") == good);
    CHECK_MESSAGE(contains(text_of("a.failed.json"), "\"error\": \"" + error), error);
  };
  check_stale(128 + 6, {"--", "sh", "-c", traced + "kill -ABRT $$"}, "a signal stopped");
  CHECK(contains(text_of("a.failed.json"), "\"pair-1\""));
  check_stale(1, {"--", "true"}, "'a.json' contains");
  check_stale(1, {"--", "sh", "-c", "echo kernel x > \"$STOPWATCH_DOCTOR_FOLDER/a.trace\""},
              "the trace is damaged");
  check_stale(127, {"--", "no-such-program"}, "cannot run");
  check_stale(2, {"--strikt", "--", "true"}, "'--strikt' is not a flag");
  check_stale(128 + 9, {"--", "sh", "-c", "rmdir \"$STOPWATCH_DOCTOR_FOLDER\"; kill -KILL $PPID"},
              "the run did not finish");
  the.run(0, {"--json", "a.json", "--", "sh", "-c", traced});
  CHECK(!fs::exists("a.failed.json"));
}

TEST_CASE("the tracer writes the same numbers in every locale") {
  const testing::ScratchFolder folder;
  const testing::GermanNumbers locale;
  doctor::TraceFile file("a.trace");
  file.add("elapsed", 1'234'567, 1222.5F);
  file.write_out();
  CHECK(text_of("a.trace") == "elapsed 1234567 1222.5\n");
}

TEST_CASE("findings are reported and saved, and fail the run only with --strict") {
  Doctor the;
  const std::string mistimed = replay(false);
  the.run(0, {"--json", "a b.json", "--", "sh", "-c", mistimed});
  CHECK(the.out.empty());
  the.says("[no-sync]");
  const std::string json = text_of("a b.json");
  CHECK(json.starts_with("{\"format\": 1,\n \"lesson\": \"13-timing-doctor\","));
  CHECK(contains(json,
                 "\"findings\": [\n  {\"id\": \"no-sync\", \"location\": \"a.cu:10\", \"text\": "));
  the.run(1, {"--strict", "--", "sh", "-c", mistimed});
  the.run(5, {"--strict", "--", "sh", "-c", mistimed + "exit 5"});
  the.run(0, {"--strict", "--", "sh", "-c", replay(true)});
  the.says("No findings in 1 timed region.");
  the.run(1, {"--strict", "--", "true"});  // Nothing was traced, so nothing was checked.
}

TEST_CASE("a saved trace gives the same report later, and replaces only a trace") {
  Doctor the;
  the.run(0, {"--tables", "--save-trace", "a.trace", "--", "sh", "-c", replay(true)});
  the.run(0, {"--tables", "--save-trace=a.trace", "--", "sh", "-c", replay(false)});
  const std::string report = the.err, trace = text_of("a.trace");
  the.run(1, {"--tables", "--strict", "--trace", "a.trace"});
  CHECK(the.err == report);
  the.run(0, {"--save-trace", "a.trace", "--", "true"});  // It has nothing to save.
  CHECK(text_of("a.trace") == trace);

  const auto refuses = [&](const Command& arguments, const std::string& words) {
    the.run(2, arguments);
    the.says(words);
  };
  std::ofstream("mine.cu") << "int main() {}\n";
  refuses({"--save-trace", "mine.cu", "--", "touch", "ran"}, "is not a trace");
  refuses({"--save-trace", "b", "--json", "./b", "--", "touch", "ran"}, "the same file");
  refuses({"--trace", "a.trace", "--", "touch", "ran"}, "takes no program");
  CHECK(!fs::exists("ran"));
  refuses({"--trace", "mine.cu"}, "it is not a trace");
  refuses({"--trace", "missing"}, "No such file");
  std::ofstream("old.trace") << "stopwatch-trace 1" << trace.substr(trace.find('\n'));
  refuses({"--trace", "old.trace"}, "another version");
}

TEST_CASE("a program that crashes or is interrupted still gets a report") {
  Doctor the;
  const std::string mistimed = replay(false);
  the.run(128 + 11, {"--", "sh", "-c", mistimed + "kill -SEGV $$"});
  the.says("a signal stopped the program");
  the.says("[no-sync]");
  the.run(128 + 15, {"--", "sh", "-c", mistimed + "kill -TERM $PPID; exec sleep 20"});
  the.says("[no-sync]");
}

TEST_CASE("a signal for the doctor goes to the program") {
  Doctor the;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGRTMIN + 1}) {
    // env is needed if the tests run in the background, where a shell ignores SIGINT.
    const std::string script = "trap 'kill $!; exit 7' $0; sleep 20 & kill -$0 $PPID; wait";
    the.run(7, {"env", "--default-signal", "bash", "-c", script, std::to_string(number)});
  }
}

TEST_CASE("the program does not go on after the doctor was killed") {
  const testing::ScratchFolder folder;
  const std::string script = "kill -KILL $PPID; sleep 2 >/dev/null 2>&1; touch went-on";
  const std::string printed =
      bash(R"(TMPDIR=. "$0" sh -c "$1" | cat; echo ${PIPESTATUS[0]})", script);
  CHECK_MESSAGE(printed.ends_with("137\n"), printed);
  CHECK(!fs::exists("went-on"));
}

TEST_CASE("the signals that the caller ignores change nothing") {
  CHECK(bash(R"(env --ignore-signal=CHLD "$0" sh -c 'exit 7' 2>/dev/null; echo $?)") == "7\n");
  for (const std::string env : {"env --ignore-signal=CHLD,HUP,PIPE --block-signal=USR1 ", "env "}) {
    const std::string show = " grep -E '^Sig(Ign|Blk)' /proc/self/status 2>/dev/null";
    const std::string alone = bash(env + show);
    CHECK(contains(alone, "SigIgn"));
    const std::string doctor = env + "\"$0\"";
    CHECK(bash(doctor + show) == alone);
  }
}

TEST_CASE("a report that cannot be printed is still saved, and no folder is left") {
  const testing::ScratchFolder folder;
  fs::create_directory("temporary");
  // This program ends only when head has closed the pipe.
  const std::string program = replay(false) + "trap '' PIPE; while echo; do :; done";
  const auto check = [](const std::string& line, const std::string& script, const char* code) {
    fs::remove("a.json");
    const std::string doctor = R"(TMPDIR=temporary "$0" --json a.json sh -c "$1" )";
    CHECK(bash(doctor + line + "; echo ${PIPESTATUS[0]}", script) == code);
    CHECK(contains(text_of("a.json"), R"({"id": "no-sync")"));
    CHECK(fs::is_empty("temporary"));
  };
  check("2>&1 | head -1", program, "\n0\n");
  check("2>&-", replay(false), "0\n");
  check("2>/dev/full", replay(false), "1\n");
}
