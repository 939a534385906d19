// Tests Study and SweepStudy on the GPU and on the emulator, with the mistakes that they must find.
#include "stopwatch.cuh"
#include "testing/testing.cuh"

using namespace stopwatch;
using doctest::Contains;
using testing::warns;

namespace {

template <class T>
__global__ void set(T* out, T value) {
  out[threadIdx.x] = value;
}

// Doubles each value, and counts the launches whose input had not been reset.
__global__ void twice(int* values, int* stale) {
  if (threadIdx.x == 0 && values[0] != 1) ++*stale;
  values[threadIdx.x] *= 2;
}

// The cache is warm, because cache flushes take minutes under racecheck.
struct Fixture {
  Lesson lesson{{.name = "test"}, {.repeats = 3, .cache = Cache::warm}};
  Study study{lesson, {.title = "A study", .size = "2x3", .work = {.bytes_written = 24}}};
  // Returns the first sentence of the error message, and keeps the second in `counts`.
  std::string fault_of(const Launch& launch) {
    const std::string fault = study.time({{"it", launch}})["it"].fault;
    const std::size_t end = std::min(fault.find(". "), fault.size());
    counts = fault.substr(end);
    return fault.substr(0, end);
  }
  std::string counts{};
};

__global__ void scale(const float* in, float* out, float factor) {
  out[threadIdx.x] = factor * in[threadIdx.x];
}

__global__ void copy_values(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }

// Writes its result only if it finds the counter at `start`.
__global__ void count_and_write(int* counter, int start, float* out) {
  if ((*counter)++ != start) return;
  for (int i = 0; i < 4; ++i) out[i] = 2;
}

__global__ void count_threads(int* total) { atomicAdd(total, 1); }

const Settings quick{.cache = Cache::warm, .repeats = 2};

// The problem is out[i] = 2 * in[i], on four elements.
struct Doubling {
  Table time(const Launch& launch) {
    return study.time({{"it", launch}, {"correct", [&] { scale<<<1, 4>>>(in, out, 2); }}});
  }
  // The candidate after a wrong one must not be affected by it.
  doctest::String fault_of(const Launch& launch) {
    const Table table = time(launch);
    CHECK(study.results().tables.back().id == "own");
    CHECK(table["correct"].correct == true);
    CHECK(table["correct"].time.samples == 2);
    CHECK(table["it"].correct == false);
    CHECK(table["it"].time.samples == 0);
    return table["it"].fault.c_str();
  }

  Tolerance close{};
  Study study{{.title = "Doubling", .work = {.bytes_written = 16}, .id = "own"}, quick};
  const float* in = study.input(std::vector<float>(4, 1));
  float* out = study.output("out", std::vector<float>(4, 2), close);
};

}  // namespace

TEST_CASE("a study verifies every output again for each candidate") {
  RUNS_KERNELS();
  Fixture f;
  int* a = f.study.output("a", std::vector<int>(6, 7));
  float* b = f.study.output("b", std::vector<float>(6, 1), Tolerance{.relative = 0.01}, 3);
  const auto fault_with = [&](unsigned count, float value) {
    return f.fault_of([&] {
      set<<<1, 6>>>(a, 7);
      set<<<1, count>>>(b, value);
    });
  };
  CHECK(fault_with(6, 1.005F) == "");
  CHECK(f.fault_of([] {}) ==
        "in 'a' at size 2x3, element 0 is -1 and should be 7: it, or the data that it came from, "
        "was never written");
  CHECK(fault_with(6, 1.5F) == "in 'b' at size 2x3, row 0, column 0 is 1.5 and should be 1");
  CHECK(f.counts == ". 6 of 6 elements differ, and the largest error is 0.5");
  CHECK(
      fault_with(5, 1).ends_with("row 1, column 2 is nan and should be 1: it, or the data that it "
                                 "came from, was never written"));
  CHECK(fault_with(7, 1).ends_with("a write past the end, at element 6"));
  CHECK(fault_with(6, 1) == "");
}

TEST_CASE("an expected value that equals the poison must still be written") {
  RUNS_KERNELS();
  Fixture f;
  std::uint8_t* white = f.study.output("white", std::vector<std::uint8_t>(6, 255));
  CHECK(f.fault_of([] {}).ends_with(
      "element 0 is 0 and should be 255: it, or the data that it came from, was never written"));
  CHECK(f.fault_of([&] { set<std::uint8_t><<<1, 6>>>(white, 255); }) == "");
}

TEST_CASE("a vector type takes a function for its tolerance") {
  RUNS_KERNELS();
  Fixture f;
  const auto close = [](float2 a, float2 b) { return std::hypot(a.x - b.x, a.y - b.y) < 0.1; };
  float2* out = f.study.output("out", std::vector<float2>(6, make_float2(1, 2)), close);
  CHECK(f.fault_of([&] { set<<<1, 6>>>(out, make_float2(1, 2.05F)); }) == "");
  CHECK(f.fault_of([&] { set<<<1, 6>>>(out, make_float2(1, 3)); }) != "");
}

TEST_CASE("an in-place input is reset before every launch, on its own stream") {
  RUNS_KERNELS();
  Fixture f;
  const Stream stream(cudaStreamNonBlocking);
  const DeviceArray<int> stale(std::vector<int>{0});
  int* values = f.study.in_place("values", std::vector<int>(6, 1), std::vector<int>(6, 2));
  const Launch launch = [&] { twice<<<1, 6, 0, stream>>>(values, stale.data()); };
  const Table table = f.study.time({{"a", launch, stream}, {"b", launch, stream}, {"none", [] {}}});
  CHECK(table["a"].correct == true);
  CHECK(table["b"].time.samples == 3);
  CHECK(
      table["none"].fault.starts_with("in 'values' at size 2x3, element 0 is 1 and should be 2: "
                                      "it, or the data that it came from, was never written"));
  CHECK(table["none"].time.samples == 0);
  CHECK(stale.to_host()[0] == 0);
}

TEST_CASE("a study rejects a missing output, missing counts and unequal sizes") {
  RUNS_KERNELS();
  Fixture f;
  CHECK_THROWS_WITH(f.fault_of([] {}), Contains("the study has no output to verify"));
  CHECK_THROWS_WITH(Study(f.lesson, {.title = "No counts"}), Contains("both are zero"));
  CHECK_THROWS_WITH(f.study.in_place("y", std::vector{1}, std::vector{1, 2}),
                    "'y' has 1 initial values but 2 expected values. The two sizes must be equal");
}

TEST_CASE("without a reference, candidates are compared with the first, and none is correct") {
  RUNS_KERNELS();
  Fixture f;
  auto* out = f.study.compared_output<float>("out", 6, Tolerance{.relative = 0.01});
  const auto write = [&](unsigned count, float value) {
    return [=] { set<<<1, count>>>(out, value); };
  };
  const Table table = f.study.time({{"half", write(3, 5)},
                                    {"throws", [] { throw "no"; }},
                                    {"first", write(6, 1)},
                                    {"close", write(6, 1.005F)},
                                    {"other", write(6, 2)}});
  CHECK(table["half"].fault == "in 'out' at size 2x3, element 3 is NaN or was never written");
  CHECK(table["throws"].failed);
  for (const char* name : {"first", "close"}) {
    CHECK_FALSE(table[name].correct.has_value());
    CHECK(table[name].time.samples == 3);
    CHECK(std::ranges::count(table[name].warnings,
                             "Unverified: there is no reference result. The output is only "
                             "compared with that of 'first' (lesson 12).") == 1);
  }
  CHECK(table["other"].correct == false);
  CHECK(table["other"].fault.starts_with(
      "compared with 'first', in 'out' at size 2x3, element 0 is 2 and should be 1"));
  CHECK(f.fault_of(write(6, 2)) == "");  // Each call of time() has its own first candidate.
  CHECK(f.fault_of(write(7, 2)).ends_with("a write past the end, at element 6"));
}

TEST_CASE("a first candidate that leaves integers unwritten is not the reference") {
  RUNS_KERNELS();
  Fixture f;
  int* out = f.study.compared_output<int>("out", 6);
  CHECK(f.fault_of([&] { set<<<1, 5>>>(out, 7); }).ends_with("was never written"));
  CHECK(f.fault_of([&] { set<<<1, 6>>>(out, -1); }) == "");
}

TEST_CASE("an in-place array can be compared with the first candidate") {
  RUNS_KERNELS();
  Fixture f;
  const DeviceArray<int> stale(std::vector<int>{0});
  int* values = f.study.compared_in_place("values", std::vector<int>(6, 1));
  const Launch launch = [&] { twice<<<1, 6>>>(values, stale.data()); };
  const Table table = f.study.time({{"a", launch}, {"b", launch}, {"none", [] {}}});
  CHECK_FALSE(table["b"].correct.has_value());
  CHECK(table["none"].correct == false);
  CHECK(stale.to_host()[0] == 0);
}

TEST_CASE("one unverified output keeps a row from being correct, and still has guard zones") {
  RUNS_KERNELS();
  Fixture f;
  int* noise = f.study.unverified_output<int>("noise", 6);
  int value = 0;
  CHECK(f.fault_of([&] { set<<<1, 6>>>(noise, ++value); }) == "");
  CHECK(
      f.fault_of([&] { set<<<1, 7>>>(noise, 1); }).ends_with("a write past the end, at element 6"));
  int* out = f.study.output("out", std::vector<int>(6, 7));
  const Row row = f.study.time({{"it", [&] { set<<<1, 6>>>(out, 7); }}})["it"];
  CHECK_FALSE(row.correct.has_value());
  CHECK(std::ranges::count(row.warnings,
                           "Unverified: the values of 'noise' are not checked (lesson 12).") == 1);
}

TEST_CASE("a limit of the user's own needs a name and a positive time, but no counts") {
  RUNS_KERNELS();
  Fixture f;
  for (const OwnLimit& limit : {OwnLimit{"PCIe", 0}, OwnLimit{"PCIe", INFINITY}, OwnLimit{"", 5}}) {
    CHECK_THROWS_WITH(Study(f.lesson, {.limit = limit}), Contains("a positive time"));
  }
  Study study(f.lesson, {.title = "Unknown", .limit = no_known_limit});
  int* out = study.output("out", std::vector<int>(6, 7));
  const Table table = study.time({{"it", [&] { set<<<1, 6>>>(out, 7); }}});
  CHECK(table.rows.size() == 1);
  CHECK(table["it"].correct == true);
  CHECK(std::isnan(table["it"].details.at(0).second));
}

TEST_CASE("a sweep marks invalid points and rows, and goes on") {
  RUNS_KERNELS();
  Fixture f;
  SweepStudy sweep(f.lesson, {"A sweep", "n", {6, 0, 4}, "threads"});
  const Table table = sweep.time([](SweepStudy::Row& row, std::size_t n) {
    if (n == 0) throw std::invalid_argument("n is zero");
    int* out = row.output("out", std::vector<int>(n, 7));
    row.time({.work = {.bytes_written = 4 * n}}, {2048, 6},
             [&](unsigned threads) { set<<<1, threads>>>(out, 7); });
  });
  REQUIRE(table.rows.size() == 5);
  CHECK(f.lesson.results().tables.back().axes == std::vector<std::string>{"n", "threads"});
  CHECK(table.rows[0].note == "invalid");
  CHECK_FALSE(table.rows[0].correct.has_value());
  CHECK(table.rows[0].warnings.at(0).find("cudaErrorInvalid") != std::string::npos);
  CHECK(table.rows[1].id == "6-6");
  CHECK(table.rows[1].correct == true);
  CHECK(table.rows[1].note == (testing::on_emulator ? "" : "best"));
  CHECK(table.rows[2].warnings == std::vector<std::string>{"Invalid: n is zero."});
  CHECK(table.rows[4].correct == false);  // A wrong result is not just an invalid point.
}

TEST_CASE("a sweep rejects a bad plan, and fails if no point is valid") {
  RUNS_KERNELS();
  Fixture f;
  CHECK_THROWS_WITH(SweepStudy(f.lesson, {"S", "n", {}, "threads"}), Contains("at least one"));
  CHECK_THROWS_WITH(SweepStudy(f.lesson, {"S", "n", {1, 1}, "threads"}), Contains("twice"));
  SweepStudy sweep({"S", "n", {1, 2}, "threads"}, {.cache = Cache::warm, .repeats = 1});
  CHECK_THROWS_WITH(sweep.time([](SweepStudy::Row&, std::size_t) {}),
                    "no point of the sweep could run. Invalid: the row did not call time().");
}

TEST_CASE("a study of many launches shows the host's time") {
  NEEDS_GPU();
  Fixture f;
  int* out = f.study.output("out", std::vector<int>(6, 7));
  const Launch slow_host = [&] {
    keep_busy(300);
    set<<<1, 6>>>(out, 7);
  };
  const Row row = f.study.time({{"it", slow_host, nullptr, 2}})["it"];
  CHECK(row.details.at(1).first == "host us");
  CHECK(row.details.at(1).second > 300);
}

TEST_CASE("a kernel that is correct only in its first launch is wrong") {
  RUNS_KERNELS();
  Doubling job;
  const DeviceArray<int> counter(std::vector<int>{0});
  CHECK(job.fault_of([&] { count_and_write<<<1, 1>>>(counter.data(), 0, job.out); }) ==
        Contains("a later one was not"));

  int* in_scratch = job.study.scratch<int>(1);  // Poison is -1.
  CHECK(job.fault_of([&] { count_and_write<<<1, 1>>>(in_scratch, -1, job.out); }) ==
        Contains("a later one was not"));
}

TEST_CASE("a candidate that reuses its own earlier result from scratch memory is wrong") {
  RUNS_KERNELS();
  Doubling job;
  auto* cached = job.study.scratch<float>(4);
  bool is_first = true;
  CHECK(job.fault_of([&] {
    if (std::exchange(is_first, false)) scale<<<1, 4>>>(job.in, cached, 2);
    copy_values<<<1, 4>>>(cached, job.out);
  }) == Contains("a later one was not"));
}

TEST_CASE("the candidate that changes an input is blamed, and the input is restored") {
  RUNS_KERNELS();
  Doubling job;
  auto* writable = const_cast<float*>(job.in);
  CHECK(job.fault_of([&] {
    scale<<<1, 4>>>(job.in, job.out, 2);
    scale<<<1, 1>>>(job.in, writable + 3, 2);
  }) == Contains("it changed input 1, which is read-only (first at element 3)"));
  CHECK(job.fault_of([&] {
    scale<<<1, 4>>>(job.in, writable, 5);
    throw std::runtime_error("my error");
  }) == "my error");
}

TEST_CASE("a write past the end is found in scratch memory, and when it copies a guard zone") {
  RUNS_KERNELS();
  Doubling job;
  auto* between = job.study.scratch<float>(4);
  const auto two_steps = [&](unsigned first_count, unsigned second_count) {
    return [&, first_count, second_count] {
      scale<<<1, first_count>>>(job.in, between, 2);
      copy_values<<<1, second_count>>>(between, job.out);
    };
  };
  CHECK(job.time(two_steps(4, 4))["it"].correct == true);
  CHECK(job.fault_of(two_steps(5, 4)) == "in scratch array 1, a write past the end, at element 4");
  CHECK(job.fault_of(two_steps(4, 5)) == "in 'out', a write past the end, at element 4");
}

TEST_CASE("a tolerance that accepts zeros gives every candidate a warning") {
  RUNS_KERNELS();
  for (const double absolute : {1.9, 2.0}) {
    Doubling job{.close = {.absolute = absolute}};
    const Table table = job.time([] {});
    CHECK(warns(table["it"], warning::accepts_zeros) == (absolute == 2));
    CHECK(warns(table["correct"], warning::accepts_zeros) == (absolute == 2));
  }
}

TEST_CASE("a byte count that is lower than the checked output gets a query") {
  RUNS_KERNELS();
  const auto query_for = [](const Work& work) -> doctest::String {
    Study study({.title = "Doubling", .work = work}, quick);
    const float* in = study.input(std::vector<float>(4, 1));
    float* out = study.output("out", std::vector<float>(4, 2));
    study.in_place("own", std::vector<float>(2, 1), std::vector<float>(2, 1));
    study.unverified_output<float>("unchecked", 1);
    study.scratch<float>(100);
    const Row row = study.time({{"it", [&] { scale<<<1, 4>>>(in, out, 2); }}})["it"];
    for (const std::string& text : row.warnings) {
      if (text.starts_with("Check the byte count")) return text.c_str();
    }
    return "";
  };
  CHECK(query_for({.bytes_read = 6, .bytes_written = 7}) == Contains("once moves 52 bytes"));
  CHECK(query_for({.bytes_read = 24, .bytes_written = 28}) == "");
}

TEST_CASE("no expected values, or the wrong number of them, never pass") {
  RUNS_KERNELS();
  const GuardedOutput<int> three(3), none(0);
  CHECK(three.fault({-1, -1, -1, -1}) == "the output has 3 elements, but 4 are expected");
  CHECK(three.fault({}) == "the output has 3 elements, but 0 are expected");
  CHECK(none.fault({}) == detail::nothing_to_check);
  CHECK(matches_on_host(std::span<int>(), Random<int>{})([] {}) == detail::nothing_to_check);
  Study study({.limit = no_known_limit}, quick);
  study.output("out", std::vector<int>());
  CHECK_THROWS_WITH(study.time({{"it", [] {}}}), "the output 'out' has no elements to verify");
}

TEST_CASE("an integer total that is never zeroed is wrong, even within the tolerance") {
  RUNS_KERNELS();
  Study study({.limit = no_known_limit}, quick);
  int* total = study.output("total", std::vector<int>(1, 256), Tolerance{.relative = 0.01});
  const Row row = study.time({{"it", [&] { count_threads<<<1, 256>>>(total); }}})["it"];
  CHECK(row.correct == false);
  CHECK(row.fault.find("is never reset") != std::string::npos);
}

TEST_CASE("a candidate that throws gets its own row, and the others are timed") {
  RUNS_KERNELS();
  Doubling job;
  CHECK(job.fault_of([] { throw "my text"; }) == "my text");
  CHECK(job.fault_of([] { throw 7; }) == Contains("not a std::exception"));
  CHECK(job.time([] { throw std::string("text"); })["it"].failed);
  CHECK_FALSE(job.time([] {})["it"].failed);
}
