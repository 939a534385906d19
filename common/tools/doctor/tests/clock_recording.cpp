// Tests the recording of clocks in real C++ and Python programs. They need no GPU, because they
// start the tracer themselves, as the CUDA driver would.
#include <filesystem>

#include "analysis/site.hpp"
#include "run_doctor.hpp"
#include "testing/skipping.hpp"

namespace {

// Returns the line of each read that may be a timer's, as in "3 4 ".
std::string lines_of_reads(const Command& program,
                           const std::string& doctor_file = doctor_program) {
  Command command = {doctor_file, "--save-trace", "a.trace", "--"};
  command.insert(command.end(), program.begin(), program.end());
  const runners::Outcome outcome = runners::run(command);
  REQUIRE_MESSAGE(outcome.code == 0, outcome.output);
  std::vector<doctor::Site> sites(1);
  std::string lines;
  std::ifstream trace("a.trace");
  for (std::string line; std::getline(trace, line);) {
    doctor::Fields fields(line);
    const std::string_view kind = fields.word();
    if (kind == "site") sites.push_back(parse_site(fields));
    if (kind != "clock") continue;
    fields.word(), fields.word();
    const doctor::Site& site = sites.at(fields.number());
    if (site.library.empty() && site.use.is_timer)
      lines += std::to_string(site.frames.at(site.use.frame).line) + " ";
  }
  return lines;
}

constexpr const char* cpp_program = BUILD_FOLDER "/checks/doctor-clock-reads";
constexpr const char* cpp_lines = "17 18 19 20 21 22 23 24 27 27 ";

}  // namespace

TEST_CASE("each clock of C++ is seen in its line, and polling keeps only a few reads") {
  const testing::ScratchFolder folder;
  CHECK(lines_of_reads({cpp_program}).starts_with(cpp_lines));
  CHECK(std::filesystem::file_size("a.trace") < 20'000);
}

TEST_CASE("the doctor also sees clocks from a folder whose name LD_PRELOAD cannot hold") {
  const testing::ScratchFolder folder;
  std::filesystem::create_directories("a b:c/bin");
  std::filesystem::copy(doctor_program, "a b:c/bin");
  std::filesystem::copy(BUILD_FOLDER "/lib", "a b:c/lib", std::filesystem::copy_options::recursive);
  CHECK(lines_of_reads({cpp_program}, "a b:c/bin/stopwatch-doctor").starts_with(cpp_lines));
}

TEST_CASE("the preloaded library brings no C++ library into the program") {
  const std::string needs =
      runners::run({"ldd", BUILD_FOLDER "/lib/cuda-stopwatch/libdoctor-clocks.so"}).output;
  CHECK(contains(needs, "libc.so"));
  CHECK_MESSAGE(!doctor::contains(needs, {"libstdc++", "libgcc", "cupti"}), needs);
}

TEST_CASE("each clock of Python is seen in its line, and the reads of Python itself are not") {
  if (runners::run({"python3", "-c", "import ctypes"}).code != 0) return testing::skip("Python");
  const testing::ScratchFolder folder;
  std::ofstream("a.py")
      << R"(import cProfile, ctypes, datetime, logging, os, threading, time, timeit
from time import perf_counter as alias
a = time.time()
b = alias()
c = time.monotonic_ns()
d = time.process_time()
e = datetime.datetime.now()
timeit.timeit(lambda: 1, number=1)
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
logging.warning("A library reads the clock.")
time.sleep(0.001), threading.Event().wait(0.001)
with cProfile.Profile(): len("")
assert type(time.time) is type(len)
f = time.time(); g = time.time(); print(g - f)
os._exit(0)
)";
  for (const char* flag : {"-B", "-I"}) {
    const std::string lines = lines_of_reads({"python3", flag, "a.py"});
    CHECK_MESSAGE(lines.starts_with("3 4 5 6 7 "), lines);
    CHECK_MESSAGE(lines.ends_with(" 14 14 "), lines);
    CHECK_MESSAGE(std::ranges::count(lines, ' ') == 9, lines);  // timeit has two.
  }
}
