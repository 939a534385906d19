// Tables, claims and the two file formats.
#include <doctest/doctest.h>

#include "stopwatch/report/formats.hpp"
#include "stopwatch/report/layout.hpp"
#include "stopwatch/report/run_report.hpp"
#include "stopwatch/report/timeline.hpp"
#include "testing/other_locale.hpp"
#include "testing/runners/process.hpp"

using namespace stopwatch;
using runners::contains;

namespace {

Table example() {
  const Work work{.bytes_read = 3'000'000'000, .bytes_written = 3'000'000'000};
  Table table{.title = "Example", .size = "4x5"};
  table.add("memcpy",
            {.time = summarise({2000}), .work = work, .cache = Cache::cold, .correct = true});
  table
      .add("slow", {.time = summarise({4000}),
                    .work = work,
                    .cache = Cache::cold,
                    .warnings = {"A warning."}})
      .with("sectors", 4.5);
  table.add("broken", {.work = work, .correct = false, .fault = "element 3"});
  return table;
}

Table table_of(const std::vector<std::string>& names) {
  Table table{.title = "Table"};
  for (const std::string& name : names) table.add(name);
  return table;
}

std::vector<std::string> row_ids(const Table& table) {
  const Results results = detail::with_ids({.tables = {table}});
  std::vector<std::string> ids;
  for (const Row& row : results.tables[0].rows) ids.push_back(row.id);
  return ids;
}

}  // namespace

TEST_CASE("a table shows bandwidth relative to memcpy and the peak, and no time for a wrong row") {
  CHECK(
      table_text(example(), 4000) ==
      "Example (size 4x5, cache cold)\n"
      "             time  GB/s  % memcpy  % peak  sectors         (GB/s)\n"
      "  memcpy  2.00 ms  3000    100.0%   75.0%                  ##############################\n"
      "  slow    4.00 ms  1500     50.0%   37.5%      4.5         ############### [1]\n"
      "  broken                                            WRONG   [2]\n"
      "  [1] A warning.\n"
      "  [2] Not timed, because the output is wrong: element 3\n");
}

TEST_CASE("a row that bandwidth does not limit has no percentage of a bandwidth") {
  const auto shows_share = [](const Work& work, const std::string& limit) {
    Table table;
    table.add("it", {.time = summarise({365}), .work = work, .cache = Cache::cold}).limit = limit;
    return contains(table_text(table, 3352), "% peak");
  };
  const Work gemm{32 << 20, 16 << 20, std::uint64_t{2} << 33}, saxpy{8000, 4000, 2000};
  CHECK_FALSE(shows_share(gemm, ""));
  CHECK(shows_share(saxpy, ""));
  CHECK(shows_share(gemm, "memory"));
  for (const char* limit : {"arithmetic", "launch", "PCIe"}) CHECK_FALSE(shows_share(saxpy, limit));
}

TEST_CASE("an impossible row shows its time but no throughput, and is marked in the file") {
  Table table = example();
  CHECK_FALSE(contains(to_json({.tables = {table}}), "impossible"));
  table.rows[1].impossible = true;
  CHECK(contains(table_text(table, 4000),
                 "  slow    4.00 ms                              4.5  IMPOSSIBLE   [1]\n"));
  CHECK(
      contains(to_json({.tables = {table}}), R"("warnings": ["A warning."], "impossible": true})"));
}

TEST_CASE("bars shrink so that a table fits 100 columns") {
  Table table = example();
  table.rows[1].name = std::string(35, 'n');
  std::istringstream lines(table_text(table, 4000));
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= 100);
}

TEST_CASE("a claim is computed from the measurements, and never holds for a wrong row") {
  const Table table = example();
  CHECK(table.speedup("memcpy", "slow") == 2);
  CHECK(table.goal("slow", 50, "memcpy").held);
  CHECK_FALSE(table.goal("slow", 51, "memcpy").held);
  CHECK_FALSE(table.goal("broken", 1, "memcpy").held);
  CHECK_THROWS_WITH(table["fast"], "'Example' has no row 'fast'");
  CHECK(claim_text({"It is.", true, "2x", "Heat."}) == "  held      It is.\n            2x\n");
  CHECK(contains(claim_text({"It is.", false, "2x", "Heat."}),
                 "NOT HELD  It is.\n            2x\n            Likely reason: Heat."));
}

TEST_CASE("a claim that does not apply gives its reason, and is neither held nor failed") {
  for (const bool held : {false, true}) {
    const Claim claim{"It is.", held, "2x", "Heat.", "id", "No HBM."};
    CHECK_FALSE(claim.failed());
    CHECK(claim_text(claim) ==
          "  -         It is.\n            This claim does not apply here. No HBM.\n            "
          "Measured: 2x\n");
    CHECK(contains(to_json({.claims = {claim}}), R"("applies": false, "reason": "No HBM."})"));
  }
  CHECK(contains(to_json({.claims = {{"It is.", false, "2x", "Heat."}}}),
                 R"("evidence": "2x", "reason": "Heat."})"));
}

TEST_CASE("a failed claim names only the causes that the run shows") {
  const auto printed = [](const Results& results) {
    RunReport report(results);
    report.claim({.text = "It is.", .held = false});
    return claim_text(report.results().claims[0]);
  };
  const auto table_with = [](const Measurement& row) { return Table{.rows = {Row{row}}}; };
  const Table plain = table_with({}),
              throttled = table_with({.gpu = {.throttling = "power limit"}});
  CHECK(contains(printed({.tables = {throttled, plain}}), "No known cause was found"));
  CHECK(contains(printed({.tables = {plain, throttled}}), "reason: The GPU was throttling.\n"));
  CHECK(contains(printed({.debug_build = true}), "reason: This is a debug build.\n"));
  CHECK(
      contains(printed({.tables = {table_with({.gpu = {.is_shared = true}})}}), "Another program"));
  CHECK(contains(printed({.tables = {table_with({.correct = false})}}), "A result was wrong."));
}

TEST_CASE("JSON holds the documented fields, and leaves out those that do not apply") {
  Results results{
      .lesson = "00-test", .cuda_version = "13.0", .tables = {example()}, .skipped = {"a part"}};
  const std::string json = to_json(results);
  CHECK(contains(json, "{\"format\": 1,\n \"lesson\": \"00-test\",\n \"device\": null,"));
  CHECK(contains(json, R"("build": {"cuda": "13.0", "debug": false})"));
  CHECK(contains(
      json,
      R"({"table_id": "example", "id": "memcpy", "table": "Example", "name": "memcpy", "size": "4x5", "cache": "cold", "samples": 1, "median_us": 2000, )"));
  CHECK(contains(json, R"("bytes": 6000000000, "gbps": 3000, "correct": true, "warnings": []})"));
  CHECK(contains(json, R"("details": {"sectors": 4.5}, "warnings": ["A warning."]})"));
  CHECK(contains(json,
                 R"("name": "broken", "size": "4x5", "bytes": 6000000000, "correct": false, )"));
  CHECK(contains(json, "\"claims\": [],\n \"skipped\": [\n  \"a part\"]}\n"));
  results.device = Device{.name = "GPU", .l2_bytes = 64};
  CHECK(contains(to_json(results), R"("device": {"name": "GPU", "l2_bytes": 64})"));
}

TEST_CASE("a table and its file say how, when and under which conditions it was measured") {
  Table table{.title = "Table"};
  table.add("a", Measurement{.time = summarise({5}), .timer = TimeSource::events});
  CHECK(table_text(table, no_figure).starts_with("Table (rested)\n"));
  table.add("b", Measurement{.timer = TimeSource::events,
                             .sustained_seconds = 2,
                             .gpu = {"power limit", true, 64}});
  table.add("c", Measurement{.correct = false, .fault = "my text", .failed = true});
  const std::string text = table_text(table, no_figure);
  for (const char* part : {"sustained for 2 s", "FAILED", "Not timed, because it failed: my text"})
    CHECK(contains(text, part));

  const std::string json = to_json({.device = Device{.driver = "580.1", .driver_cuda = 13'000},
                                    .tables = {table},
                                    .date = "2026-01-02T03:04:05Z"});
  for (
      const char* part :
      {R"("driver": {"version": "580.1", "cuda": "13.0"})", R"("date": "2026-01-02T03:04:05Z")",
       R"("conditions": {"shared_gpu": true, "throttling": ["power limit"], "persisting_l2_bytes": 64})",
       R"("mode": "sustained", "sustained_seconds": 2, "timer": "events")", R"("failed": true)"}) {
    CHECK_MESSAGE(contains(json, part), part);
  }
}

TEST_CASE("special characters are escaped in JSON and in CSV") {
  Table table{.title = "=1+1"};
  table.add("a \"b\", c\\d\n\303\227").note = "-5";
  const Results results{.lesson = "00-test", .tables = {table}};
  CHECK(contains(to_json(results),
                 "\"table\": \"=1+1\", \"name\": \"a \\\"b\\\", c\\\\d\\u000a\303\227\""));
  CHECK(to_csv(results) ==
        "lesson,device,table,name,size,cache,samples,median_us,spread_percent,min_us,mean_us,floor_"
        "us,"
        "clock_mhz,bytes,gbps,operations,gflops,correct,fault,note,details,warnings,table_id,id,"
        "mode,sustained_seconds,timer,shared_gpu,throttling,failed,driver,date,error\n"
        "\"00-test\",,\"'=1+1\",\"a \"\"b\"\", c\\d\n\303\227\",,,,,,,,,,,,,,,,\"'-5\",,,"
        "\"1-1\",\"a-b-c-d-\303\227\",,,,,,,,,\n");
}

TEST_CASE("an id stays the same when the words change, and is never used twice") {
  Table table{.title = "Any words", .id = "steps"};
  table.add("Blocks of 32!");
  table.add("Blocks of 32!");
  table.add("any name").id = "mine";
  const Claim claim{.text = "It is fast.", .id = "fast"};
  const std::string json =
      to_json({.tables = {table, table}, .claims = {claim, claim, {"No id."}}});
  for (const std::string id :
       {"blocks-of-32", "blocks-of-32#2", "mine", "blocks-of-32#4", "mine#2"}) {
    CHECK(contains(json, R"({"table_id": "steps", "id": ")" + id + "\", "));
  }
  for (const std::string id : {"fast", "fast#2", "no-id"})
    CHECK(contains(json, R"({"id": ")" + id + R"(", "text")"));
  CHECK(example().goal("slow", 50, "memcpy").id == "slow-against-memcpy");
}

TEST_CASE("a timeline draws a span at the correct position") {
  const auto run_of = [](std::size_t count, char mark) { return std::string(count, mark); };
  CHECK(draw({0, 20}, 'K', 40) == run_of(40, 'K') + run_of(40, '.'));
  CHECK(draw({20, 40}, 'H', 40, draw({0, 20}, 'w', 40)) == run_of(40, 'w') + run_of(40, 'H'));
  CHECK(draw({40, 40}, 'w', 40) == run_of(79, '.') + "w");
  CHECK(draw({-1, 99}, 'K', 40) == run_of(80, 'K'));
}

TEST_CASE("a lesson's own column keeps two decimals of a fraction") {
  Table table{.title = "Table"};
  table.add("row").with("a", 0.25).with("b", 4.875).with("c", 32);
  CHECK(table_text(table, no_figure).ends_with("row  0.25  4.9  32\n"));
}

TEST_CASE("the bars can show throughput or time instead of bandwidth") {
  Table table{.title = "T", .bars = Table::Bars::gflops};
  table.add("memcpy", Summary{.samples = 1, .median_us = 10}, {.bytes_read = 1000});
  table.add("fast", Summary{.samples = 1, .median_us = 100}, {1000, 0, 5000});
  const auto bar_of = [&](const std::string& name) {
    const std::string text = table_text(table, no_figure);
    const std::size_t start = text.find(name);
    return std::ranges::count(text.substr(start, text.find('\n', start) - start), '#');
  };
  CHECK(table_text(table, no_figure).find("(GFLOP/s)") != std::string::npos);
  CHECK(bar_of("memcpy") == 0);
  CHECK(bar_of("fast") == 30);
  table.bars = Table::Bars::time;
  CHECK(bar_of("memcpy") == 3);
}

TEST_CASE("a sweep is one grid, and its axes are saved with every point") {
  Table table{.title = "T", .size = "1000", .axes = {"n", "threads"}};
  table.add("32", Summary{.samples = 5, .median_us = 20});
  table.add("64", Summary{.samples = 5, .median_us = 9.5}).note = grid_note::best;
  table.add("2048", Measurement{.warnings = {"Invalid: too many."}}).note = grid_note::invalid;
  table.size = "20";
  table.add("32", Measurement{.correct = false, .fault = "element 0"});
  table.add("64", Summary{.samples = 5, .median_us = 4}).note = grid_note::tied;
  table.size = "0";
  table.add(grid_note::whole_row, Measurement{.warnings = {"Invalid: empty."}}).note =
      grid_note::invalid;
  CHECK(grid_text(table) ==
        "T, by n (down) and threads (across)\n"
        "     n       32        64      2048\n"
        "  1000  20.0 us   9.50 us*  invalid  [1]\n"
        "    20    WRONG   4.00 us=           [2]\n"
        "     0  invalid   invalid   invalid  [3]\n"
        "  * the best of its row   = not measurably slower than the best   ! impossibly fast\n"
        "  [1] Invalid: too many.\n"
        "  [2] threads 32: element 0\n"
        "  [3] Invalid: empty.\n");
  CHECK(to_json({.tables = {table}}).find(R"("axes": ["n", "threads"])") != std::string::npos);

  Table wide{.title = "T", .size = "1", .axes = {"n", "threads"}};
  for (int k = 1; k <= 32; ++k) wide.add(concat(32 * k), Summary{.samples = 5, .median_us = 100});
  std::istringstream lines(grid_text(wide));
  for (std::string line; std::getline(lines, line);) CHECK(line.size() <= line_width);
  CHECK(grid_text(wide).find(" 1024\n") != std::string::npos);
}

TEST_CASE("result files are the same in every locale") {
  const auto files = [] {
    Table table{.title = "Table", .size = concat(10'240'000)};
    table.add("row", summarise({1222.5}), {.bytes_read = 629'145'600}).with("detail", 4096.25);
    const Results results = {.tables = {table}, .claims = {table.goal("row", 99.5, "row")}};
    return to_json(results) + to_csv(results);
  };
  const std::string usual = files();
  CHECK(contains(usual, R"("median_us": 1222.5, )"));
  CHECK(contains(usual, R"("bytes": 629145600, )"));

  const testing::GermanNumbers locale;
  std::ostringstream stream;
  stream << 1222.5;
  REQUIRE(stream.str() == "1.222,5");
  CHECK(files() == usual);
}

TEST_CASE("names in another encoding are readable and distinct in JSON and in CSV") {
  const Results results = {.tables = {table_of({"\xD6\xD0", "\xB9\xFA", std::string("a\0b", 3)})}};
  const std::string json = to_json(results), csv = to_csv(results);
  CHECK(contains(json, R"("id": "\\xD6\\xD0", "table": "Table", "name": "\\xD6\\xD0")"));
  CHECK(contains(json, R"("id": "\\xB9\\xFA", "table": "Table", "name": "\\xB9\\xFA")"));
  for (const char* cell : {R"("\xD6\xD0")", R"("\xB9\xFA")", R"("a\x00b")"})
    CHECK(contains(csv, cell));
  CHECK(std::ranges::all_of(json + csv, [](unsigned char c) { return c > 0 && c < 0x80; }));
}

TEST_CASE("a derived id does not depend on the order of the rows") {
  using Ids = std::vector<std::string>;
  CHECK(row_ids(table_of({"a/b", "a*b", "c/d"})) == Ids{"a-b[a/b]", "a-b[a*b]", "c-d"});
  CHECK(row_ids(table_of({"a*b", "a/b"})) == Ids{"a-b[a*b]", "a-b[a/b]"});
  CHECK(row_ids(table_of({"Tuned", "tuned", "tuned"})) == Ids{"tuned[Tuned]", "tuned", "tuned#2"});
  CHECK(row_ids(table_of({"+", "*"})) == Ids{"[+]", "[*]"});

  Table table = table_of({"a/b", "mine"});
  table.rows[1].id = "a-b";
  CHECK(row_ids(table) == Ids{"a-b[a/b]", "a-b"});

  Table sweep = table_of({"a/b", "a*b"});
  sweep.axes = {"n", "kernel"};
  for (Row& point : sweep.rows) point.id = "64-a-b";
  CHECK(row_ids(sweep) == Ids{"64-a-b[a/b]", "64-a-b[a*b]"});

  const Results results = detail::with_ids({.tables = {{.title = "x+y"}, {.title = "x*y"}},
                                            .claims = {{.text = "a < b"}, {.text = "a > b"}}});
  CHECK(results.tables[1].id == "x-y[x*y]");
  CHECK(results.claims[1].id == "a-b[a > b]");
}
