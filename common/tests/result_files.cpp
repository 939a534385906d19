// Runs a small lesson from start to end, and tests which files it writes, keeps and deletes.
#include "stopwatch/report/result_files.hpp"

#include <doctest/doctest.h>

#include <cstdio>
#include <fstream>
#include <iostream>

#include "stopwatch/course/lesson.hpp"
#include "stopwatch/report/formats.hpp"
#include "testing/runners/process.hpp"
#include "testing/scratch.hpp"
#include "testing/skipping.hpp"

using namespace stopwatch;
using doctest::Contains;
using runners::contains;
namespace fs = std::filesystem;

namespace {

Table table_with(const Measurement& row) {
  Table table{.title = "Table"};
  table.add("row", row);
  return table;
}

const Measurement timed = {.time = summarise({1})};
const Measurement incorrect = {.correct = false, .fault = "element 3"};
const Results on_cpu = {.lesson = "earlier", .tables = {table_with(timed)}};
const Results on_gpu = {
    .lesson = "earlier, \"GPU\"", .device = Device{.name = "A GPU"}, .tables = on_cpu.tables};

void correct(Lesson& lesson) {
  lesson.show(table_with(timed));
  lesson.save("own text 1");
  lesson.claim({.text = "A claim that fails is no error.", .held = false});
}

void wrong(Lesson& lesson) { lesson.show(table_with(incorrect)); }

std::string text_of(const std::string& file) {
  return concat(std::ifstream(file, std::ios::binary).rdbuf());
}

void put(const std::string& file, const std::string& text) {
  std::ofstream(file, std::ios::binary) << text;
}

// As an editor on Windows may save it.
std::string with_bom_and_crlf(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

// A working directory that contains only one earlier result file.
struct Folder : testing::ScratchFolder {
  Folder() { put(earlier, to_json(on_cpu)); }

  int run_with(const std::vector<std::string>& args,
               const std::function<void(Lesson&)>& experiments = correct) {
    std::vector<const char*> argv = {"test"};
    for (const std::string& arg : args) argv.push_back(arg.c_str());
    out.str("");
    err.str("");
    auto* const real_out = std::cout.rdbuf(out.rdbuf());
    auto* const real_err = std::cerr.rdbuf(err.rdbuf());
    const int code = run(about, static_cast<int>(argv.size()), argv.data(), experiments);
    std::cout.rdbuf(real_out);
    std::cerr.rdbuf(real_err);
    return code;
  }

  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(fs::directory_iterator(root), {});
  }

  // The earlier file must be unchanged, with a failed run beside it. This deletes that run.
  void check_stale(const std::string& error) const {
    const std::string json = text_of(failed);
    CHECK(text_of(earlier) == to_json(on_cpu));
    CHECK(json.starts_with("{\"format\": 1,"));
    CHECK(contains(json, R"("date": "2)"));
    CHECK_MESSAGE(contains(json.substr(std::min(json.find("\"error\": "), json.size())), error),
                  json);
    fs::remove(failed);
  }

  // The run must stop before it prints anything, and keep a file that contains `text`.
  void check_refused(const std::string& flag, const std::string& name, const std::string& text) {
    CAPTURE(text);
    put(name, text);
    CHECK(run_with({flag, name}) == 2);
    CHECK(err.str().starts_with("test: '" + name + "' is not a "));
    CHECK(out.str().empty());
    CHECK(text_of(name) == text);
    CHECK(files() == 2);
    fs::remove(name);
  }

  About about = {.name = "test", .own_file = {"--own", "write its own file", "GPU", "own text"}};
  fs::path root = fs::current_path();
  std::string earlier = (root / "earlier.json").string();
  std::string failed = (root / "earlier.failed.json").string();
  std::ostringstream out, err;
};

// Saves `results` over a file that contains `text`. Returns the error, which means that it was
// kept.
std::string error_over(const std::string& text, const Results& results) {
  const Folder folder;
  put(folder.earlier, text);
  const FileNames as_json = {.json = folder.earlier}, as_csv = {.csv = folder.earlier};
  ResultFiles files(contains(text, "lesson,device") ? as_csv : as_json);
  std::string error = files.save({.results = results});
  CHECK((text_of(folder.earlier) == text) == !error.empty());
  CHECK(fs::exists(folder.failed) == !error.empty());
  return error;
}

}  // namespace

TEST_CASE("a good run replaces the files, and deletes an earlier failed run") {
  Folder folder;
  REQUIRE(folder.run_with({"--json", folder.earlier}, wrong) == 1);
  CHECK(folder.run_with({"--json", folder.earlier, "--csv", "new.csv"}) == 0);
  CHECK(text_of(folder.earlier).starts_with("{\"format\": 1,\n \"lesson\": \"test\""));
  CHECK(text_of("new.csv").starts_with("lesson,device,"));
  CHECK(contains(folder.out.str(), "NOT HELD"));
  CHECK(folder.files() == 2);
}

TEST_CASE("with --strict, a claim that does not hold fails the run, which is still saved") {
  Folder folder;
  CHECK(folder.run_with({"--strict", "--json", folder.earlier}) == 1);
  CHECK(folder.err.str() ==
        "test: --strict: 1 of 1 claims did not hold. The first is: A claim that fails is no "
        "error.\n");
  CHECK(contains(text_of(folder.earlier), R"("held": false)"));
  CHECK(folder.files() == 1);
  CHECK(folder.run_with({"--strict"}, [](Lesson& lesson) {
    lesson.claim({.text = "It holds.", .held = true});
    lesson.claim({.text = "It does not apply.", .held = false, .unless = "Another GPU."});
  }) == 0);
}

TEST_CASE("save_json follows the same rule as a lesson") {
  const Folder folder;
  CHECK_THROWS_WITH(save_json(on_cpu, "missing/a.json"), Contains("cannot write"));
  CHECK_THROWS_WITH(save_json(on_cpu, ""), Contains("needs a file name"));
  put("kernel.cu", "// Mine.");
  CHECK_THROWS_WITH(save_json(on_cpu, "kernel.cu"), Contains("not a result file"));
  CHECK(text_of("kernel.cu") == "// Mine.");

  CHECK_THROWS_WITH(save_json({}, folder.earlier), Contains("measured nothing"));
  folder.check_stale("measured nothing");
  const Results is_wrong = {.tables = {table_with(timed), table_with(incorrect)}};
  CHECK_THROWS_WITH(save_json(is_wrong, folder.earlier), Contains("earlier results were kept"));
  folder.check_stale("wrong result in 'row': element 3");

  CHECK_THROWS(save_json(is_wrong, folder.earlier));
  save_json(on_gpu, folder.earlier);
  CHECK(text_of(folder.earlier) == to_json(on_gpu));
  CHECK(folder.files() == 2);
}

TEST_CASE("after start_json, a program that ends early leaves the earlier file marked as stale") {
  const Folder folder;
  start_json(folder.earlier);
  folder.check_stale("did not finish");
  save_json(on_gpu, folder.earlier);
  CHECK(folder.files() == 1);
  put("kernel.cu", "// Mine.");
  CHECK_THROWS_WITH(start_json("kernel.cu"), Contains("not a result file"));
}

TEST_CASE("a file of another kind is refused before the run") {
  Folder folder;
  const std::string ours = to_json(on_cpu);
  for (const std::string& text :
       std::vector<std::string>{"__global__ void kernel() {}", "{}", R"({"format": 1})",
                                R"({"format": "A4", "lesson": "one", "rows": []})",
                                R"({"format": 1, "lesson": "one", "rows": 24})",
                                R"({"note": "\",\"format\":1,\"lesson\":\"a\",\"rows\":[],\""})",
                                "const char* example = R\"(" + ours + ")\";",
                                "{\"mine\": " + ours + "}", "[" + ours + "]", ours + ours,
                                ours + "My notes.", std::string(9, '\0'), to_csv(on_cpu)}) {
    folder.check_refused("--json", "other", text);
  }
  for (const std::string& text : std::vector<std::string>{
           "name,age\nAda,36\n", "lesson,device\nart,tablet\n",
           "run,lesson,table,name,size,cache,median_us\r\nyours,08,T,a,1,cold,2\r\n", ours}) {
    folder.check_refused("--csv", "other.csv", text);
  }
  folder.check_refused("--own", "other", "my own text");
}

TEST_CASE("a NAME.failed.json of another kind is neither replaced nor deleted") {
  Folder folder;
  put(folder.failed, "My notes.");
  for (const auto experiments : {correct, wrong}) {
    CHECK(folder.run_with({"--json", folder.earlier}, experiments) == 2);
    CHECK(folder.err.str().starts_with("test: '" + folder.failed + "' is not a result file"));
    CHECK(text_of(folder.failed) == "My notes.");
  }
}

TEST_CASE("a file that appears during the run is kept too") {
  Folder folder;
  const std::string late = "late.json";
  CHECK(folder.run_with({"--json", late}, [&](Lesson& lesson) {
    correct(lesson);
    put(late, "My notes.");
  }) == 1);
  CHECK(text_of(late) == "My notes.");
}

TEST_CASE("our files are recognized after an editor or a formatter has saved them") {
  const std::string sorted_and_indented = R"({
	"build": {"cuda": "13.0", "debug": false},
	"device" : {
		"name": "A GPU }"
	},
	"format" : 1,
	"lesson" : "ends with \\",
	"rows" : [
		{"median_us" : 174.4, "name": "memcpy"}
	]
})";
  const std::string first_csv =
      "lesson,device,table,name,size,cache,samples,median_us,spread_percent\n"
      "\"08\",\"A GPU\",\"T\",\"memcpy\",,,60,174.4,0.5\n";
  const Results next = {.lesson = "next", .device = on_gpu.device, .tables = on_gpu.tables};
  for (const std::string& text :
       {to_json(on_gpu), to_csv(on_gpu), sorted_and_indented, first_csv}) {
    for (const std::string& saved : {text, with_bom_and_crlf(text)}) {
      CAPTURE(saved);
      CHECK(error_over(saved, next).empty());
      CHECK(
          contains(error_over(saved, on_cpu), "contains GPU results, but there is no usable GPU"));
    }
  }
  for (const char* empty : {"", "\n"}) CHECK(error_over(empty, on_cpu).empty());
}

TEST_CASE("a run that measured nothing replaces no results") {
  const Results no_rows = {.device = on_gpu.device};
  const Results no_times = {.device = on_gpu.device, .tables = {table_with({})}};
  const Results counts_on_cpu = {.lesson = "a,b", .tables = no_times.tables};
  for (const bool is_csv : {false, true}) {
    const auto text = [&](const Results& run) { return is_csv ? to_csv(run) : to_json(run); };
    CHECK(contains(error_over(text(on_cpu), no_rows), "measured nothing"));
    CHECK(contains(error_over(text(counts_on_cpu), no_rows), "measured nothing"));
    CHECK(contains(error_over(text(on_gpu), no_times), "measured nothing"));
    CHECK(error_over(text(on_cpu), counts_on_cpu).empty());
    CHECK(error_over(text(counts_on_cpu), on_cpu).empty());
  }
  Folder folder;
  CHECK(folder.run_with({"--json", folder.earlier}, [](Lesson&) {}) == 1);
  folder.check_stale("measured nothing");
}

TEST_CASE("a failed run keeps the earlier file, and shows that it is stale") {
  Folder folder;
  const std::vector<std::string> json = {"--json", folder.earlier};
  CHECK(folder.run_with(json, wrong) == 1);
  CHECK(folder.err.str() ==
        "test: wrong result in 'row': element 3. The earlier results were kept, and this run is in "
        "'" +
            folder.failed + "'\n");
  CHECK(contains(text_of(folder.failed), "\"correct\": false"));
  folder.check_stale("wrong result");

  CHECK(folder.run_with(json, [](Lesson&) { throw std::bad_alloc(); }) == 1);
  folder.check_stale("too little host memory");
  CHECK(folder.run_with(json, [](Lesson& lesson) {
    correct(lesson);
    throw std::runtime_error("");
  }) == 1);
  folder.check_stale("has no message");

  // A crash or a kill leaves the files as they are during the experiments.
  CHECK(folder.run_with(json, [&](Lesson& lesson) {
    folder.check_stale("the run did not finish");
    correct(lesson);
  }) == 0);
}

TEST_CASE("an invalid command line shows that the earlier file is stale, and creates no other") {
  Folder folder;
  CHECK(folder.run_with({"--json", folder.earlier, "--bad\nflag"}) == 2);
  CHECK(folder.err.str().find('\n') == folder.err.str().size() - 1);
  folder.check_stale("is not a flag");
  CHECK(folder.run_with({"--sise", "1", "--json=" + folder.earlier}) == 2);
  folder.check_stale("is not a flag");
  CHECK(folder.run_with({"--json", folder.earlier, "--device", "999"}) == 2);
  folder.check_stale("no such GPU");
  CHECK(folder.run_with({"--json", "new.json", "--device", "999"}) == 2);
  CHECK(folder.run_with({"--json", folder.earlier, "--help"}) == 0);
  CHECK(folder.files() == 1);
}

TEST_CASE("a failed run is saved with its rows and its error, under its own name if that is free") {
  Folder folder;
  const auto stops = [](Lesson& lesson) {
    correct(lesson);
    throw "my text";
  };
  CHECK(folder.run_with({"--json", "new.json"}, stops) == 1);
  CHECK(folder.err.str() == "test: my text\n");
  const std::string json = text_of("new.json");
  CHECK(contains(json, R"("error": "my text")"));
  CHECK(contains(json, R"("median_us": 1)"));
  put(folder.earlier, "");
  CHECK(folder.run_with({"--json", folder.earlier}, wrong) == 1);
  CHECK(contains(text_of(folder.earlier), "\"correct\": false"));
  CHECK(folder.files() == 2);
  CHECK(folder.run_with({"--csv", "-"}, stops) == 1);
  CHECK(folder.out.str().ends_with(",\"my text\"\n"));
}

TEST_CASE("a file over 64 MiB is neither replaced nor saved") {
  Folder folder;
  constexpr std::size_t limit = std::size_t{64} * 1024 * 1024;
  const std::string large = "large.json";
  fs::copy_file(folder.earlier, large);
  fs::resize_file(large, limit + 1);
  CHECK(folder.run_with({"--json", large}) == 2);
  CHECK(contains(folder.err.str(), "is larger than 64 MiB"));
  CHECK(fs::file_size(large) == limit + 1);

  const auto error_at = [&](std::size_t bytes) {
    ResultFiles files({.own = concat(bytes)});
    return files.save({.results = {.error = "failed"}, .own_text = std::string(bytes, '1')});
  };
  CHECK(error_at(limit) == "failed");
  CHECK(contains(error_at(limit + 1), "would be larger than 64 MiB"));
  CHECK(folder.files() == 3);
  for (const std::string& name : {large, concat(limit)}) fs::remove(name);
}

TEST_CASE("a path that cannot be written is rejected before the run") {
  Folder folder;
  for (const std::string& bad :
       std::vector<std::string>{"absent/a.csv", folder.root.string(), "absent/",
                                folder.earlier + "/a.csv", std::string(300, 'n')}) {
    CAPTURE(bad);
    CHECK(folder.run_with({"--json", folder.earlier, "--csv", bad}) == 1);
    CHECK(folder.err.str().starts_with("test: cannot write '" + bad + "': "));
    CHECK(folder.out.str().empty());
    folder.check_stale("cannot write");
    CHECK(folder.files() == 1);
  }
}

TEST_CASE("two flags cannot share a file") {
  Folder folder;
  for (const std::string& same : std::vector<std::string>{"./earlier.json", folder.failed}) {
    CHECK(folder.run_with({"--json", folder.earlier, "--own", same}) == 2);
    folder.check_stale("--json and --own both write");
  }
  CHECK(folder.run_with({"--json", "-", "--csv", "/dev/fd/1"}) == 2);
}

TEST_CASE("a lesson's own file is saved as carefully as its results") {
  Folder folder;
  const std::string own = "own.txt";
  CHECK(folder.run_with({"--own", "-"}) == 0);
  CHECK(folder.out.str() == "own text 1");
  put(own, "own text 0");
  CHECK(folder.run_with({"--own", own}, wrong) == 1);
  CHECK(folder.run_with({"--own", own}, [](Lesson&) {}) == 1);
  CHECK(text_of(own) == "own text 0");
  CHECK(folder.run_with({"--own", own}) == 0);
  CHECK(text_of(own) == "own text 1");

  put(own, "own text from a GPU");
  const ResultFiles files({.own = own}, folder.about.own_file);
  CHECK_THROWS_WITH(files.protect_gpu_results(on_cpu), Contains("contains GPU results"));
}

TEST_CASE("if a lesson does not say how its own file starts, the new text shows it") {
  Folder folder;
  folder.about.own_file.start.clear();
  const std::string own = "own.txt";
  put(own, "// My kernel.");
  CHECK(folder.run_with({"--own", own}) == 1);
  CHECK(text_of(own) == "// My kernel.");
  put(own, "own text 25");
  CHECK(folder.run_with({"--own", own}) == 0);
  CHECK(text_of(own) == "own text 1");
}

TEST_CASE("a file that is open as a descriptor is appended to") {
  NEEDS_LINUX();
  Folder folder;
  CHECK(folder.run_with({"--json", "/dev/stderr"}) == 0);
  CHECK(folder.err.str().starts_with("{\"format\": 1"));

  const std::string log = "log.txt";
  put(log, "My log.\n");
  std::FILE* appending = std::fopen(log.c_str(), "a");
  std::FILE* reading = std::fopen(log.c_str(), "r");
  REQUIRE((appending != nullptr && reading != nullptr));
  save_json(on_gpu, concat("/dev/fd/", fileno(appending)));
  save_json(on_cpu, concat("/proc/self/fd/", fileno(appending)));
  CHECK_THROWS_WITH(save_json(on_cpu, concat("/dev/fd/", fileno(reading))),
                    Contains("cannot write"));
  std::fclose(appending);
  std::fclose(reading);
  CHECK(text_of(log) == "My log.\n" + to_json(on_gpu) + to_json(on_cpu));
}

TEST_CASE("if one file cannot be written because the disk is full, the other is not replaced") {
  NEEDS_LINUX();
  Folder folder;
  CHECK(folder.run_with({"--json", folder.earlier, "--csv", "/dev/full"}) == 1);
  CHECK(folder.err.str() == "test: cannot write '/dev/full': No space left on device\n");
  folder.check_stale("No space left");
  CHECK(folder.files() == 1);
}

TEST_CASE("a symbolic link is kept, and a file keeps its permissions") {
  NEEDS_LINUX();
  Folder folder;
  const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.earlier, mine);
  fs::create_symlink("earlier.json", "link");
  CHECK(folder.run_with({"--json", "link"}) == 0);
  CHECK(fs::is_symlink("link"));
  CHECK(contains(text_of(folder.earlier), R"("lesson": "test")"));
  CHECK(fs::status(folder.earlier).permissions() == mine);
}
