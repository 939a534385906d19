// Tests the analysis and the report without a GPU, on invented programs.
#include <doctest/doctest.h>

#include <cstring>
#include <functional>
#include <numeric>

#include "analysis/names.hpp"
#include "invented_program.hpp"

using namespace doctor;
using Code = std::function<void(InventedProgram&)>;

namespace {

std::string ids_of(const std::string& trace) {
  std::string ids;
  for (const Finding& finding : diagnosis_of(trace).findings) ids += finding.id + " ";
  return ids;
}

std::string report_of(const InventedProgram& program, bool with_tables = false) {
  return report_text(diagnosis_of(program.trace()), with_tables);
}

void says(const std::string& report, const char* words) {
  CHECK_MESSAGE(contains(report, {words}), report);
}

// Times `code` correctly, with a clock or with events.
InventedProgram timed(const Code& code, bool with_events = false, int repeats = 1) {
  InventedProgram program;
  program.warm_up();
  for (int i = 0; i < repeats; ++i) {
    with_events ? program.record(1, 10) : program.start();
    code(program);
    with_events ? program.record(2, 20) : program.synchronize();
    with_events ? program.elapsed(1, 2) : program.stop();
  }
  return program;
}

Code launch_after(const Code& code) {
  return [code](InventedProgram& program) {
    code(program);
    program.launch(1000);
  };
}

void first_launch(InventedProgram& program) { program.launch(100, InventedProgram::other, 7, 400); }

Code launches(int count, double us) {
  return [=](InventedProgram& program) {
    for (int i = 0; i < count; ++i) program.launch(us);
  };
}

}  // namespace

TEST_CASE("a clock and a pair of events get the same finding, in the same line") {
  const std::vector<std::pair<std::string, Code>> mistakes = {
      {"first-launch", first_launch},
      {"allocation", launch_after([](auto& p) { p.call("cudaMalloc", 300); })},
      {"repeated-setup", launch_after([](auto& p) { p.call("cuModuleLoadData", 300); })},
      {"repeated-setup",
       launch_after([](auto& p) { p.call("cudaMalloc", 300), p.located(15, "libcufft.so.12"); })},
      {"transfer", launch_after([](auto& p) { p.copy(300, p.to_device); })},
      {"host-gap", launch_after([](auto& p) { p.host_code(600); })},
      {"page-faults", [](auto& p) { p.copy(900, p.to_host, "untouched"); }},
      {"debug-build", launch_after([](auto& p) { p.line("debug 0"); })},
      {"too-short", launches(1, 2)},
      {"launch-bound", launches(100, 2)},
      {"launch-blocking", [](auto& p) {
         p.line("blocking"), p.launch(20), p.synchronize(), p.host_code(30), p.launch(20);
       }}};
  for (const auto& [id, code] : mistakes) {
    for (const bool with_events : {false, true}) {
      const InventedProgram program = timed(code, with_events);
      INFO(report_of(program, true));
      REQUIRE(ids_of(program.trace()) == id + " ");
      const Diagnosis diagnosis = diagnosis_of(program.trace());
      CHECK(diagnosis.findings[0].location == "a.cu:10");
      const Interval one = diagnosis.summary.regions.at(0).by_work.begin()->second.median();
      CHECK(std::reduce(one.parts_us.begin(), one.parts_us.end()) == doctest::Approx(one.value_us));
      CHECK(std::ranges::count(report_of(program), '\n') <= 20);
    }
  }
}

TEST_CASE("a small part, and time that tracing added, is no finding") {
  for (const Code& code :
       {Code([](auto& p) { p.call("cudaMalloc", 50); }), Code([](auto& p) { p.host_code(200); }),
        Code([](auto& p) { p.copy(300, p.to_device, "untouched"), p.launch(9000); }),
        Code([](auto& p) { p.line("tracing 1013000 895000"), p.call("cudaMalloc", 900); })}) {
    CHECK(ids_of(timed(launch_after(code)).trace()).empty());
  }
}

TEST_CASE("time that tracing added hides no mistake, and a correct region says how much it was") {
  const auto traced = [](const Code& code) {
    return timed([=](InventedProgram& program) {
      program.line("tracing 1013000 8950000");
      program.call("cudaGetLastError", 9000);
      code(program);
    });
  };
  CHECK(ids_of(traced(first_launch).trace()) == "first-launch ");
  says(report_of(traced(launches(1, 500))), "includes 8.95 ms for tracing");
}

TEST_CASE(
    "a clock that stops too early gets the verdict first, and a fix in the program's language") {
  says(report_text(diagnosis_of(timed_kernel(false)), false),
       "a.cu:10-20 read 6.00 us, but the GPU work took 2.00 ms. [no-sync]\n  The clock stopped "
       "before "
       "the work finished. Call cudaDeviceSynchronize() before line 20.");
  for (const auto& [package, fix] : {std::pair("torch", "torch.cuda.synchronize()"),
                                     {"jaxlib", "block_until_ready"},
                                     {"cupy", "Device().synchronize()"}}) {
    InventedProgram program(true);
    program.line("package", package);
    program.start();
    program.launch(2000);
    program.stop();
    says(report_of(program), fix);
  }
}

TEST_CASE(
    "the timer that waits for another one's work is named too, unless the program has the total") {
  for (const bool has_total : {false, true}) {
    InventedProgram program;
    program.warm_up();
    program.clock(10, " t0 ");
    program.launch(2000);
    program.clock(20, " t1 ", " t0 ");
    program.synchronize();
    program.clock(30, "", has_total ? " t0 t1 " : " t1 ");
    CHECK(ids_of(program.trace()) == (has_total ? "" : "no-sync earlier-work "));
  }
}

TEST_CASE("a total excuses no phase if the next phase has work too, and no unfinished warm-up") {
  for (const bool waits : {false, true}) {
    InventedProgram program;
    program.warm_up();
    if (waits) program.launch(2000);
    program.clock(10, " t0 ");
    program.launch(2000);
    if (waits) program.synchronize();
    program.clock(20, " t1 ", " t0 ");
    program.launch(1000);
    program.synchronize();
    program.clock(30, "", " t0 t1 ");
    CHECK(ids_of(program.trace()) == (waits ? "earlier-work " : "no-sync earlier-work "));
  }
}

TEST_CASE("a time stamp inside a timer is not its stop") {
  const auto stamps = [](auto& p) { p.launch(2000), p.clock(15, ""); };
  says(report_of(timed(stamps)), "OK: a.cu:10-20 read 2.01 ms (work).\nNo findings in 1 timed");
}

TEST_CASE("an unfinished warm-up is a note if the region is repeated enough") {
  const auto with_repeats = [](int repeats) {
    InventedProgram program;
    program.launch(9000);
    for (int i = 0; i < repeats; ++i) {
      program.start();
      program.launch(1000);
      program.synchronize();
      program.stop();
    }
    return program;
  };
  CHECK(ids_of(with_repeats(4).trace()) == "earlier-work ");
  CHECK(ids_of(with_repeats(5).trace()).empty());
  says(report_of(with_repeats(5)), "in its first repeat, which waited for earlier work.");
}

TEST_CASE("in a loop that waits for the previous repeat, the time per repeat is right") {
  InventedProgram program;
  program.warm_up();
  for (int i = 0; i < 20; ++i) {
    program.start(i == 0 ? 10
                         : 21);  // Training loops set the start before the loop and at its end.
    program.synchronize();
    program.launch(2000);
    program.stop();
  }
  says(report_of(program), "No findings in 1 timed region.");
}

TEST_CASE("a running total is judged by its last value, and only has to wait for its work") {
  for (const bool waits : {false, true}) {
    InventedProgram program;
    program.start();
    for (int i = 0; i < 10; ++i) {
      program.call("cudaMalloc", 900);
      program.launch(2000);
      if (waits) program.synchronize();
      program.stop();
    }
    CHECK(ids_of(program.trace()) == (waits ? "" : "no-sync "));
    says(report_of(program), waits ? "read 29.1 ms, as a running total" : "work took 20.0 ms");
  }
}

TEST_CASE("a loop that runs until a time limit has no timer") {
  InventedProgram program;
  program.start();
  for (int i = 0; i < 10; ++i) {
    program.launch(2000);
    program.clock(20, {.is_stop = true, .is_only_compared = true, .minus = " t "});
  }
  says(report_of(program), "no timer");
}

TEST_CASE("events miss the work of another stream, unless all streams are forked and joined") {
  CHECK(ids_of(timed([](auto& p) { p.launch(300, p.work, 8); }, true).trace()) == "other-stream ");
  CHECK(ids_of(timed([](auto& p) { p.launch(300, p.work, 8), p.synchronize(); }, true).trace())
            .empty());
}

TEST_CASE("startup is a finding only if the context is created inside the region") {
  for (const bool is_inside : {false, true}) {
    InventedProgram program;
    if (is_inside) program.start();
    program.line("context 1002000 100000000");
    program.call("cudaFree", 100'001);
    if (!is_inside) program.start();
    first_launch(program);
    program.synchronize();
    program.stop();
    CHECK(ids_of(program.trace()) == (is_inside ? "startup " : "first-launch "));
  }
}

TEST_CASE("a first launch is a note if the region is repeated enough, in each process") {
  const auto first_of = [](int repeats) {
    return timed(
        [is_first = true](auto& p) mutable {
          p.launch(100, p.other, 7, std::exchange(is_first, false) ? 400 : 5);
        },
        false, repeats);
  };
  CHECK(ids_of(first_of(4).trace()) == "first-launch ");
  says(report_of(first_of(5)), "Leave that repeat out of a mean.\nNo findings in 1 timed region.");

  InventedProgram children;
  for (int i = 0; i < 40; ++i) {
    children.start();
    first_launch(children);
    children.synchronize();
    children.stop();
    children.line("end");
    if (i < 39) children.new_process();
  }
  CHECK(ids_of(children.trace()) == "first-launch ");
}

TEST_CASE("a first launch says what took the time, and hides no other mistake") {
  const auto compiles = [](InventedProgram& p) {
    p.host_code(9000), p.call("cuModuleLoadData"), first_launch(p);
  };
  says(report_of(timed(compiles)), "A library's start-up for a first launch took 9.");
  CHECK(ids_of(timed(compiles).trace()) == "first-launch ");
  for (const std::string call :
       {"cudaFuncGetAttributes", "cuKernelSetAttribute", "cudaGetDeviceProperties"}) {
    const auto asks = [&](InventedProgram& p) {
      p.call(call.c_str(), 9000), p.launch(100, p.other);
    };
    CHECK(ids_of(timed(asks).trace()) ==
          (call.ends_with("Properties") ? "host-gap " : "first-launch "));
  }
  const auto copies = [](InventedProgram& p) {
    p.copy(5000, InventedProgram::to_device), p.call("cudaMalloc", 900),
        p.call("cuLibraryLoadData", 9000), first_launch(p);
  };
  CHECK(ids_of(timed(copies).trace()) == "first-launch transfer allocation ");
  says(report_of(timed([](auto& p) { p.line("jit 1020000 300000"), first_launch(p); })),
       "JIT compilation");
  const auto tunes = [](InventedProgram& program) {
    program.record(3, 15, 7, "libcudnn.so.9");
    program.launch(5000, InventedProgram::other);
    program.record(4, 15, 7, "libcudnn.so.9");
    program.elapsed(3, 4);
  };
  const std::string report = report_of(timed(launch_after(tunes)));
  says(report, "the kernel took 1.00 ms. [first-launch]\n  A library's autotuning took 5.0");
  says(report, "1 finding in 1 timed region.");
}

TEST_CASE("a library that times the user's code is not blamed") {
  InventedProgram program(true);
  program.record(1, 7, 7, "triton/testing.py");
  first_launch(program);
  program.record(2, 7, 7, "triton/testing.py");
  program.elapsed(1, 2);
  says(report_of(program),
       "Trusted: a.py:7 times with triton/testing.py.\nThe program has no timer of its own");
}

TEST_CASE(
    "a clock that counts CPU time is a finding only if that differs from the time that passed") {
  for (const double cpu_us : {30.0, 2010.0}) {
    InventedProgram program;
    program.warm_up();
    program.clock(10, " t ", "", 0);
    program.launch(2000);
    program.synchronize();
    program.clock(20, "", " t ", cpu_us);
    CHECK(ids_of(program.trace()) == (cpu_us < 100 ? "cpu-clock " : ""));
  }
}

TEST_CASE("without the source, the code between two timers is not taken for a timer") {
  InventedProgram program;
  program.clock(1, "");  // These two time the CPU.
  program.clock(2, "");
  first_launch(program);
  program.synchronize();
  for (int i = 0; i < 3; ++i) {
    program.clock(3, "");
    program.launch(2000, InventedProgram::other);
    program.synchronize();
    program.clock(4, "");
    program.copy(500, InventedProgram::to_host);
    program.launch(10);
    program.synchronize();
  }
  says(report_of(program),
       "OK: a.cu:3-4 read 6.03 ms in total, in 3 repeats: 2.01 ms per launch (other).");
  says(report_of(program), "No findings in 1 timed region.");
}

TEST_CASE("every phase is checked if one list keeps their time stamps") {
  InventedProgram program;
  program.warm_up();
  for (int line = 1; line <= 3; ++line) {
    program.clock(line, doctor::ClockUse{.object = "marks"});
    program.launch(2000);
    program.synchronize();
  }
  program.clock(4, doctor::ClockUse{.object = "marks"});
  says(report_of(program), "No findings in 3 timed regions.");
}

TEST_CASE("the median, the minimum and the maximum are those of all repeats") {
  const auto code = [i = 0](InventedProgram& program) mutable {
    program.host_code(++i % 4 == 1 ? 0 : i == 998 ? 9000 : 1000);
    program.launch(100);
  };
  const std::string report = report_of(timed(code, false, 1000), true);
  says(report, "read 1.11 ms, but the kernel took 100 us. [host-gap]");
  says(report, "the median of 1000 repeats, from 111 us to 9.11 ms.");
}

TEST_CASE("what may be intended is a note") {
  InventedProgram program = timed([](auto& p) { p.launch(2000), p.synchronize(), p.located(15); });
  program.line(
      "printf 0\ndevice 13000 52428800 132 2619000 5120 H100\nmalloc 99 1 9999999 1 cudaMalloc 0 "
      "8388608");
  for (const char* note : {"work contains printf", "8 MiB, fits in the L2",
                           "waited 2.00 ms at a.cu:15, for work", "No findings"}) {
    says(report_of(program), note);
  }
}

TEST_CASE("a long trace gives the same result in batches") {
  const std::string trace = timed(launches(10, 20), false, 700).trace();
  says(report_text(diagnosis_of(trace, 1000), false), "in 700 repeats");
  CHECK(report_text(diagnosis_of(trace, 1000), true) == report_text(diagnosis_of(trace), true));
}

// If the reads that wait for the next batch filled it, each line would start an analysis, and this
// would not end.
TEST_CASE("a long trace with a clock around each launch is analyzed to its end") {
  InventedProgram program;
  for (int i = 0; i < 600'000; ++i) {
    program.start();
    program.launch(1);
    program.stop();
  }
  const Diagnosis diagnosis = diagnosis_of(program.trace(), 500'000);
  CHECK(diagnosis.summary.regions.at(0).by_work.begin()->second.values_us.size() == 600'000);
}

TEST_CASE("what was not checked is said, and nothing is judged from it") {
  const auto check = [](const Diagnosis& diagnosis, const char* words) {
    const std::string report = report_text(diagnosis, false);
    says(report, words);
    CHECK(!contains(report, {"No findings"}));
    CHECK(diagnosis.findings.empty());
    stopwatch::RunOutput output;
    add_to_result_file(diagnosis, output);
    CHECK(output.more_fields.at(2).second != "[]");
  };
  InventedProgram untimed;
  untimed.warm_up();
  untimed.line("site", site_line({.library = "timer.cuh", .frames = {{1, "main", "a.cu"}}}));
  untimed.line("clock 1 5 1 -1");  // The library reads a clock for other purposes too.
  check(diagnosis_of(untimed.trace()), "no timer");
  check(diagnosis_of(timed(launches(5000, 1)).trace(), 1000), "too many calls");
  check(diagnosis_of(timed(launches(1, 0), true).trace()), "lost the times");
  check(diagnosis_of(timed([](auto& p) {
                       p.call("cudaLaunchKernel"), p.host_code(900), p.launch(1);
                     }).trace()),
        "lacks some");
  check(diagnosis_of(timed(launch_after([](auto& p) { p.line("dropped 3"); })).trace()),
        "lost some records");
  InventedProgram laps;
  laps.start();
  laps.launch(2000);
  laps.clock(20, {.is_stop = true, .is_restarted_sometimes = true, .minus = " t "});
  check(diagnosis_of(laps.trace()), "only some of these reads");
  InventedProgram graph;
  graph.call("cudaStreamBeginCapture");
  graph.record(1, 10), graph.record(2, 20);
  graph.call("cudaStreamEndCapture");
  graph.elapsed(1, 2);
  check(diagnosis_of(graph.trace()), "a CUDA graph records");

  const std::string whole = timed_kernel(true);
  for (std::size_t size = whole.find("name"); size < whole.size(); ++size) {
    check(diagnosis_of(whole.substr(0, size)), "A process was killed");
  }
}

TEST_CASE("a failed call is explained by its cause, unless it only asked a question") {
  const auto report = [](const char* call, int status) {
    return report_of(timed(launch_after([=](auto& p) { p.call(call, 5, status), p.located(15); })));
  };
  says(report("cudaLaunchKernel", 1), "a.cu:15: cudaLaunchKernel returned");
  says(report("cudaLaunchKernel", 1), "The kernel did not run");
  says(report("cudaEventElapsedTime", 600), "had not reached the event");
  for (const int status : {700, 702, 719}) says(report("cudaStreamQuery", status), "stopped early");
  says(report("cudaDeviceEnablePeerAccess", 711), "Check the status");
  says(report("cudaStreamQuery", 600), "No findings");
  says(report("cuModuleGetFunction", 500), "No findings");
  says(report("cudaDeviceGetLimit", 215), "No findings");
  InventedProgram swapped = timed(launches(1, 300), true);
  swapped.elapsed(2, 1);
  says(report_of(swapped), "the two events are swapped");
}

TEST_CASE("a damaged trace is an error that shows the line") {
  CHECK_THROWS_WITH(diagnosis_of(timed_kernel(true) + "call 1 1 x\n"),
                    "the trace is damaged at 'call 1 1 x': a number is missing");
}

TEST_CASE("a kernel needs no name") {
  std::string trace = timed_kernel(true);
  trace.replace(trace.find("name work"), std::strlen("name work"), "name");
  says(report_text(diagnosis_of(trace), true), "(unnamed)");
}

TEST_CASE("short names tell the kernels apart, and are cut between two characters") {
  const std::string start = "void at::native::elementwise<4, at::native::",
                    end = "<float>, std::array<char*, 2> >";
  std::string chinese;
  for (int i = 0; i < 30; ++i) chinese += "\xE4\xB8\xAD";
  const auto names = short_names({start + "Gelu" + end, start + "Add" + end, "H2D copy",
                                  "(anonymous namespace)::mine", chinese + "a" + chinese,
                                  chinese + "b" + chinese});
  CHECK(names.at(start + "Gelu" + end) == "elementwise<Gelu>");
  CHECK(names.at(start + "Add" + end) == "elementwise<Add>");
  CHECK(names.at("H2D copy") == "H2D copy");
  CHECK(names.at("(anonymous namespace)::mine") == "mine");
  CHECK(names.at(chinese + "a" + chinese) == chinese.substr(0, 24) + "..." + chinese.substr(0, 12));
  CHECK(names.at(chinese + "b" + chinese).ends_with(" #2"));
}
