#include "../experiments/support/pipeline.cuh"
#include "../experiments/support/tracer.hpp"
#include "testing/testing.cuh"

using namespace stopwatch;

const std::vector<std::size_t> awkward_sizes = {
    1, 255, 256, 257, pixels_per_block - 1, pixels_per_block, pixels_per_block + 1, 100'003};

// By sorting, with no counts and no table.
std::vector<Pixel> stretched(std::vector<Pixel> image) {
  std::vector<Pixel> sorted = image;
  std::sort(sorted.begin(), sorted.end());
  for (Pixel& pixel : image) {
    const auto no_brighter = std::upper_bound(sorted.begin(), sorted.end(), pixel) - sorted.begin();
    pixel = static_cast<Pixel>(255 * no_brighter / sorted.size());
  }
  return image;
}

TEST_CASE("the CPU's pipeline is right at awkward sizes") {
  CHECK(stretched({101, 100, 103, 101}) == std::vector<Pixel>{191, 63, 255, 191});
  for (const std::size_t n : awkward_sizes) {
    OnHost host(random_values<Pixel>(n, n));
    for (int frame = 0; frame < 2; ++frame) run_all(host.stages());
    CHECK(host.result == stretched(host.image));
  }
}

TEST_CASE("a range spans its scope, and ranges nest") {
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

TEST_CASE("a timeline shows the last frame, on the lanes that have it") {
  const Trace trace = {{Lane::host, "up", {0, 5}},
                       {Lane::host, "up", {100, 110}},
                       {Lane::cupti, "up", {110, 130}},
                       {Lane::cupti, "down", {160, 180}}};
  const auto run_of = [](std::size_t count, char mark) { return std::string(count, mark); };
  CHECK(timeline(trace, {"up", "down"}) == concat("the last frame: 80.0 us in all\n  ",
                                                  run_of(10, 'U'), run_of(70, '.'), "  host\n  ",
                                                  run_of(10, '.'), run_of(20, 'U'), run_of(30, '.'),
                                                  run_of(20, 'D'), "  GPU, CUPTI\n"));
}

TEST_CASE("a timeline hides no short stage behind the next") {
  const Trace trace = {
      {Lane::host, "a", {0, 0.1}}, {Lane::host, "b", {0.1, 0.2}}, {Lane::host, "c", {0.2, 80}}};
  CHECK(timeline(trace, {"a", "b", "c"}).ends_with("  AB" + std::string(78, 'C') + "  host\n"));
}

TEST_CASE("a saved trace keeps nanoseconds, and a name stays text") {
  const std::string json =
      to_trace_json({{Lane::host, "first", {1e10, 1e10 + 1}},
                     {Lane::cupti, R"(say "a\b")", {1e10 + 2e6 + 0.125, 1e10 + 2e6 + 2}}});
  CHECK(json.ends_with(
      R"({"pid": 1, "tid": 4, "ph": "X", "name": "say \"a\\b\"", "ts": 2000000.125, "dur": 1.875})"
      "\n]}\n"));
}

TEST_CASE("without CUPTI the tracer says so, and collects nothing") {
  Tracer tracer("/no/such/libcupti.so");
  CHECK(tracer.problem().starts_with("it is missing"));
  Trace trace;
  tracer.collect(trace);
  CHECK(trace.empty());
}

TEST_CASE("each kernel is right at awkward sizes") {
  RUNS_KERNELS();
  for (const std::size_t n : awkward_sizes) {
    const std::vector<Pixel> pixels = random_values<Pixel>(n, n);
    std::vector<Count> expected(levels);
    for (const Pixel pixel : pixels) ++expected[pixel];
    const DeviceArray<Pixel> image(pixels);
    for (const Counter& counter : std::vector<Counter>{before_fix, after_fix}) {
      TRYING(n, " pixels, with ", counter.name);
      const GuardedOutput<Count> counts(levels);
      GuardedOutput<Pixel> table(levels), result(n);
      result.poison(stretched(pixels));  // The usual poison, 255, is a right answer here.
      CUDA_CHECK(cudaMemset(counts.data(), 0, levels * sizeof(Count)));
      counter.launch(image.data(), n, counts.data());
      launch_build_table(counts.data(), n, table.data());
      launch_apply_table(image.data(), n, table.data(), result.data());
      CHECK(counts.fault(expected) == "");
      CHECK(table.guard_fault() == "");
      CHECK(result.fault(stretched(pixels)) == "");
    }
  }
}

TEST_CASE("a frame is right, and one that leaves out any stage is not") {
  RUNS_KERNELS();
  const std::vector<Pixel> pixels = random_values<Pixel>(10'007, 5), expected = stretched(pixels);
  const OnDevice gpu(pixels);
  const std::vector<Stage> stages = gpu.stages(after_fix);
  for (std::size_t k = 0; k < stages.size(); ++k) {
    INFO(stages[k].name);
    CHECK(gpu.gives(expected)([&] { run_all(stages); }) == "");
    std::vector<Stage> fewer = stages;
    fewer[k].run = [] {};
    CHECK(gpu.gives(expected)([&] { run_all(fewer); }) != "");
  }
}

TEST_CASE("the tracer finds each stage once a frame, in order (no sanitizer)") {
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
  CHECK(Tracer().problem().starts_with("another tool holds it"));
}
