#include "../experiments/support/pipeline.cuh"
#include "../experiments/support/tracer.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;

const std::vector<std::size_t> edge_case_sizes = {
    1, 255, 256, 257, pixels_per_block - 1, pixels_per_block, pixels_per_block + 1, 100'003};

// An independent reference: it sorts the pixels, and uses neither counts nor a table.
std::vector<Pixel> equalized(std::vector<Pixel> image) {
  std::vector<Pixel> sorted = image;
  std::sort(sorted.begin(), sorted.end());
  for (Pixel& pixel : image) {
    const auto at_or_below = std::upper_bound(sorted.begin(), sorted.end(), pixel) - sorted.begin();
    pixel = static_cast<Pixel>(255 * at_or_below / sorted.size());
  }
  return image;
}

TEST_CASE("the CPU pipeline is correct at edge-case sizes") {
  CHECK(equalized({101, 100, 103, 101}) == std::vector<Pixel>{191, 63, 255, 191});
  for (const std::size_t n : edge_case_sizes) {
    OnHost host(random_values<Pixel>(n, n));
    for (int frame = 0; frame < 2; ++frame) run_all(host.stages());
    CHECK(host.result == equalized(host.image));
  }
}

TEST_CASE("a range covers its scope, and ranges can be nested") {
  Trace trace;
  {
    const Range outer(trace, "outer");
    const Range inner(trace, "inner");
    keep_busy(100);
  }
  REQUIRE(trace.size() == 2);
  CHECK(trace[0].span.start_us <= trace[1].span.start_us);
  CHECK(trace[0].span.end_us >= trace[1].span.end_us);
  CHECK(time_in(trace, Lane::host, "inner").median_us >= 100);
  CHECK(time_in(trace, Lane::cupti, "inner").samples == 0);
}

TEST_CASE("a timeline shows the last frame, in the lanes that contain it") {
  const Trace trace = {{Lane::host, "up", {0, 5}},
                       {Lane::host, "up", {100, 110}},
                       {Lane::cupti, "up", {110, 130}},
                       {Lane::cupti, "down", {160, 180}}};
  const auto run_of = [](std::size_t count, char mark) { return std::string(count, mark); };
  CHECK(timeline(trace, {"up", "down"}) == concat("the last frame: 80.0 us in total\n  ",
                                                  run_of(10, 'U'), run_of(70, '.'), "  host\n  ",
                                                  run_of(10, '.'), run_of(20, 'U'), run_of(30, '.'),
                                                  run_of(20, 'D'), "  GPU, CUPTI\n"));
}

TEST_CASE("a timeline shows even very short stages") {
  const Trace trace = {
      {Lane::host, "a", {0, 0.1}}, {Lane::host, "b", {0.1, 0.2}}, {Lane::host, "c", {0.2, 80}}};
  CHECK(timeline(trace, {"a", "b", "c"}).ends_with("  AB" + std::string(78, 'C') + "  host\n"));
}

TEST_CASE("a saved trace keeps nanoseconds and escapes names") {
  const std::string json =
      to_trace_json({{Lane::host, "first", {1e10, 1e10 + 1}},
                     {Lane::cupti, R"(say "a\b")", {1e10 + 2e6 + 0.125, 1e10 + 2e6 + 2}}});
  CHECK(json.ends_with(
      R"({"pid": 1, "tid": 4, "ph": "X", "name": "say \"a\\b\"", "ts": 2000000.125, "dur": 1.875})"
      "\n]}\n"));
}

TEST_CASE("without CUPTI the tracer reports the problem and collects nothing") {
  Tracer tracer("/no/such/libcupti.so");
  CHECK(tracer.problem().starts_with("it is missing"));
  Trace trace;
  tracer.collect(trace);
  CHECK(trace.empty());
}

TEST_CASE("each kernel is correct at edge-case sizes") {
  RUNS_KERNELS();
  for (const std::size_t n : edge_case_sizes) {
    const std::vector<Pixel> pixels = random_values<Pixel>(n, n);
    std::vector<Count> expected(levels);
    for (const Pixel pixel : pixels) ++expected[pixel];
    const DeviceArray<Pixel> image(pixels);
    for (const Counter& counter : std::vector<Counter>{before_fix, after_fix}) {
      TRYING(n, " pixels, with ", counter.name);
      const GuardedOutput<Count> counts(levels);
      GuardedOutput<Pixel> table(levels), result(n);
      result.poison(equalized(pixels));  // The usual poison, 255, is a valid result here.
      CUDA_CHECK(cudaMemset(counts.data(), 0, levels * sizeof(Count)));
      counter.launch(image.data(), n, counts.data());
      launch_build_table(counts.data(), n, table.data());
      launch_apply_table(image.data(), n, table.data(), result.data());
      CHECK(counts.fault(expected) == "");
      CHECK(table.guard_fault() == "");
      CHECK(result.fault(equalized(pixels)) == "");
    }
  }
}

TEST_CASE("a frame passes the check, and fails it if any stage is omitted") {
  RUNS_KERNELS();
  const std::vector<Pixel> pixels = random_values<Pixel>(10'007, 5), expected = equalized(pixels);
  const OnDevice gpu(pixels);
  const std::vector<Stage> stages = gpu.stages(after_fix);
  for (std::size_t k = 0; k < stages.size(); ++k) {
    INFO(stages[k].name);
    CHECK(gpu.check_against(expected)([&] { run_all(stages); }) == "");
    std::vector<Stage> fewer = stages;
    fewer[k].run = [] {};
    CHECK(gpu.check_against(expected)([&] { run_all(fewer); }) != "");
  }
}

TEST_CASE("the tracer finds each stage once per frame, in order (no sanitizer)") {
  NEEDS_GPU();
  const OnDevice gpu(random_values<Pixel>(1'000'003, 6));
  const std::vector<Stage> stages = gpu.stages(before_fix);
  Tracer tracer;
  if (!tracer.problem().empty()) return testing::skip("CUPTI, because " + tracer.problem());
  Trace by_others, trace;
  for (int frame = 0; frame < 2; ++frame) trace_frame(stages, by_others);
  tracer.collect(trace);

  REQUIRE(trace.size() == 2 * stages.size());
  std::sort(trace.begin(), trace.end(),
            [](const Activity& a, const Activity& b) { return a.span.start_us < b.span.start_us; });
  for (std::size_t k = 0; k < trace.size(); ++k) {
    CHECK(trace[k].name == stages[k % stages.size()].name);
    CHECK(trace[k].span.end_us > trace[k].span.start_us);
  }
  CHECK(Tracer().problem().starts_with("another tool is using it"));
}
