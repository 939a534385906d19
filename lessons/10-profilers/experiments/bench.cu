// Compares the times from `measure` with CUPTI's, and checks how long one measurement takes.
#include "stopwatch.cuh"
#include "stopwatch/course/goals.hpp"
#include "trace.hpp"

using namespace stopwatch;

// The same as the library's `spin`, but with its own name, so that we can find it in the trace.
__global__ void known_length(double us) { spin_for(us); }

__global__ void copy_quads(const uint4* in, uint4* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

struct Case {
  std::string name, kernel;
  Launch launch;
  Settings settings;
  Check check{};
};

std::span<unsigned> words_of(const DeviceArray<uint4>& quads, std::size_t n) {
  return {reinterpret_cast<unsigned*>(quads.data()), 4 * n};
}

std::vector<Case> cases_for(const DeviceArray<uint4>& in, const DeviceArray<uint4>& out,
                            Settings settings) {
  std::vector<Case> cases;
  for (const Cache cache : {Cache::cold, Cache::warm}) {
    settings.cache = cache;
    for (const double us : {2, 10, 100, 1000, 10'000}) {
      cases.push_back({"waits " + time_text(us), "known_length",
                       [=] { known_length<<<1, 1>>>(us); }, settings});
    }
    for (const std::size_t n : {in.size() / 100, in.size() / 10, in.size()}) {
      const Launch copy = [&, n] {
        copy_quads<<<blocks_for(n, 256), 256>>>(in.data(), out.data(), n);
      };
      cases.push_back({"copies " + bytes_text(n * sizeof(uint4)), "copy_quads", copy, settings,
                       matches(words_of(out, n), Random<unsigned>{})});
    }
  }
  return cases;
}

// Runs each case again under CUPTI, through `measure`, so that the cache is in the same state.
void compare_with_cupti(Lesson& lesson, Table& table, const std::vector<Case>& cases) {
  Tracer tracer;
  std::size_t agreeing = 0;
  double worst = 0;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    Trace trace;
    measure(cases[k].launch, {}, cases[k].settings);
    tracer.collect(trace);
    Row& row = table.rows[k];
    const double ours = row.time.median_us - row.floor_us;
    const double theirs = time_in(trace, Lane::cupti, cases[k].kernel).median_us;
    row.with("net time", ours).with("CUPTI", theirs).with("difference", ours - theirs);
    const double share = std::abs(ours - theirs) / std::max(1.0, theirs / 100);
    agreeing += share <= 1 ? 1 : 0;
    worst = std::max(worst, share);
  }
  lesson.claim({
      .text = "The net time (time minus timer overhead) is within 1 us or 1% of CUPTI's.",
      .held = agreeing == cases.size(),
      .evidence =
          concat("in ", agreeing, " of ", cases.size(), " cases; the largest difference is ",
                 fixed(100 * worst, 0), "% of that limit"),
      .id = "measure-agrees-with-cupti",
      .unless = reason::when(!tracer.problem().empty(),
                             "CUPTI is not tracing: " + tracer.problem() + "."),
  });
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the comparison with CUPTI, and the duration of a measurement")) return;
  const DeviceArray<uint4> in(large_working_set_bytes() / 2 / sizeof(uint4)), out(in.size());
  fill(words_of(in, in.size()), Random<unsigned>{});
  const std::vector<Case> cases = cases_for(in, out, lesson.settings());

  Table table{.title = "Event times compared with CUPTI, in microseconds", .id = "against-cupti"};
  double slowest_us = 0;
  for (const Case& one : cases) {
    const double us =
        wall_us([&] { table.add(one.name, measure(one.launch, {}, one.settings, one.check)); });
    if (one.check) table.rows.back().id = "copies";  // The sizes depend on the GPU.
    slowest_us = std::max(slowest_us, us);
  }
  compare_with_cupti(lesson, table, cases);
  lesson.show(table);
  lesson.claim({
      .text = "Measuring one row takes about 0.1 s, and always less than 0.15 s.",
      .held = slowest_us < 0.15e6,
      .evidence = "the slowest took " + time_text(slowest_us),
      .id = "row-cost",
      .unless = reason::when(lesson.options().repeats.has_value(),
                             "--repeats sets the number of samples."),
  });
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-10",
                    .question = "Are the library's measurements accurate and fast?",
                    .repeats = true},
                   argc, argv, bench);
}
