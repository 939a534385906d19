// A user's program, written against release 19f022e. It uses every name in that release's
// docs/helper.md. Do not adapt it to a later release: if it breaks, the library is wrong.
#include "stopwatch.cuh"
#include "stopwatch/cublas.cuh"
#include "stopwatch/transposing.cuh"
#include "stopwatch/verdict.hpp"

using namespace stopwatch;

void expect(bool holds, int line, const char* text) {
  if (!holds) throw std::runtime_error(concat("line ", line, ": ", text));
}
#define EXPECT(...) expect((__VA_ARGS__), __LINE__, #__VA_ARGS__)

template <class Error, class Code>
bool throws(const Code& code) {
  try {
    code();
  } catch (const Error&) {
    return true;
  }
  return false;
}

__global__ void twice(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

void use_arithmetic() {
  EXPECT(blocks_for(257, 256) == 2 && tiles_for(33, 65, 32) == 6);
  EXPECT(throws<std::runtime_error>([] { blocks_for(std::size_t{1} << 40, 1); }));
  EXPECT(throws<CudaError>([] { CUDA_CHECK(cudaErrorInvalidValue); }));
  EXPECT(memory_peak_gbps(1000, 256) == 64);
  EXPECT(sectors_touched({0, 1, 8}, 4) == 2 && bank_conflict_degree({0, 32, 1}) == 2);
  EXPECT(throws<std::runtime_error>([] { require_host_memory(std::uint64_t{1} << 60); }));

  const Limits limits{.floor_us = 3, .launch_us = 3, .memory_us = 90, .arithmetic_us = 10};
  EXPECT(verdict_for(100, limits).limit == "memory");
  const Summary fast = summarise({10, 11, 12}), slow = sample(3, [] { return 50.0; });
  EXPECT(fast.samples == 3 && fast.min_us == 10 && fast.median_us == 11 && fast.mean_us == 11);
  EXPECT(slow.spread_percent == 0 && gap_between({fast, fast}, {slow, slow}).is_real());
  EXPECT(Tolerance{0.1, 0}(1.05F, 1.0F) && !Tolerance{}(1.05F, 1.0F));

  const Shape shape{2, 3};
  const std::vector<float> values = random_values<float>(shape.count(), 1);
  EXPECT(values[4] == Random<float>{1}(4) && values[4] == transposing::Floats{}(4));
  EXPECT(transposing::transpose_on_cpu<float>(values, shape)[1] == values[3]);
  EXPECT(transposing::Transposed{shape}(1) == values[3]);
  EXPECT(transposing::work_of(shape).bytes() == 48);
}

void use_reports(Lesson& lesson) {
  EXPECT(concat("a", 1) == "a1" && fixed(1.26, 1) == "1.3" && time_text(1500) == "1.50 ms");
  EXPECT(bytes_text(2048) == "2 KiB" && json_string("a\"") == R"("a\"")");
  EXPECT(draw(Span{0, 5}, '#', 10, std::string(80, '.')).find('.') == 40);

  std::vector<int> out(10);
  const Check check = matches_on_host(std::span(out), [](std::size_t) { return 7; });
  const Launch write = [&] { out.assign(10, 7); };
  require_right("write", check, write);
  const Work work{.bytes_read = 0, .bytes_written = 40, .operations = 10, .footprint = 40};
  const Measurement host = measure_on_host(write, work, lesson.settings(), check);
  EXPECT(host.correct == true && host.fault.empty() && host.gbps() > 0 && host.gflops() > 0);
  const double start_us = now_us();
  EXPECT(wall_us([] { keep_busy(100); }) >= 100 && now_us() > start_us);

  Table table{"A table", "10"};
  Row& row = table.add("memcpy", summarise({10})).with("column", 1);
  row.note = "a note";
  table.add("mine", Measurement{.time = summarise({20})});
  EXPECT(table.us("mine") == 20 && table.speedup("memcpy", "mine") == 2);
  EXPECT(table.goal("mine", 50, "memcpy").held && !table.goal("mine", 51, "memcpy").held);
  lesson.show(table);
  lesson.record(table);
  lesson.say("A paragraph.");
  lesson.print("Lines.\n");
  lesson.save("Its own file.\n");
  lesson.claim({"By position.", true, table.versus("mine", "memcpy"), "A reason."});
  lesson.claim({.text = "By name.", .held = true, .evidence = "", .otherwise = ""});
  EXPECT(lesson.repeats(9) == lesson.options().repeats.value_or(9) && usual_count(lesson, 4) > 0);
}

void use_measure(const Lesson& lesson) {
  EXPECT(lesson.device().l2_bytes > 0 && large_working_set_bytes() > 0);
  require_device_memory(1024);
  const Stream stream(cudaStreamNonBlocking);
  const Event start, stop(cudaEventBlockingSync);
  CUDA_CHECK(cudaEventRecord(start, stream));
  spin<<<1, 1, 0, stream>>>(100);
  CUDA_CHECK(cudaEventRecord(stop, stream));
  EXPECT(elapsed_us(start, stop) > 98);
  finish_launches();

  const DeviceArray<float> in(random_values<float>(100, 1)), out(100);
  const PinnedArray<float> pinned(in.to_host());
  EXPECT(pinned.size() == 100 && pinned.bytes() == 400 && pinned.span()[3] == Random<float>{}(3));
  const Settings settings{Cache::warm, 3, nullptr, false, [] {}};
  const Measurement filled = measure([&] { fill(out.span(), Random<float>{}); }, {}, settings,
                                     matches(out.span(), Random<float>{}, 10));
  EXPECT(filled.correct == true && filled.time.samples == 3 && filled.floor_us > 0);
  EXPECT(filled.clock_mhz > 0 && !filled.warnings.empty());
  EXPECT(measure_memcpy(4096, settings).gbps() > 0 && measure_launches(2).time.median_us > 0);
  EXPECT(measure_arithmetic(Arithmetic::int32).gflops() > 0);

  const GuardedOutput<float> guarded(100, 1);
  twice<<<1, 100>>>(in.data(), guarded.data(), 100);
  EXPECT(guarded.fault(in.to_host(), 10, Tolerance{.absolute = 1}).empty());
  EXPECT(!guarded.fault(in.to_host()).empty());
}

void use_study(Lesson& lesson) {
  const Subject subject{"A study", "100", {.bytes_read = 400}, Arithmetic::fp32};
  Study study(lesson, subject);
  if (!lesson.gpu_for("the study")) return;
  const std::vector<float> ones(100, 1), twos(100, 2), fours(100, 4);
  const float* in = study.input(ones);
  auto* between = study.scratch<float>(100);
  float* out = study.output("out", fours, Tolerance{.relative = 1e-6}, 10);
  float* own = study.in_place("own", ones, twos, [](float a, float b) { return a == b; }, 10);
  const Launch launch = [&] {
    twice<<<1, 100>>>(in, between, 100);
    twice<<<1, 100>>>(between, out, 100);
    twice<<<1, 100>>>(own, own, 100);
  };
  const Candidate named{.name = "by name", .launch = launch, .stream = nullptr, .launches = 3};
  const Table table = study.time({named, {"by position", launch, nullptr, 3}});
  EXPECT(table["by name"].correct == true && table["by position"].correct == true);
}

// The released nvcc line links no cuBLAS.
#ifdef WITH_CUBLAS
void use_cublas(const Lesson& lesson) {
  const CublasHandle handle;
  check_cublas(cublasSetStream(handle, nullptr));
  const transposing::Workload workload({33, 65});
  EXPECT(workload.measure(CublasTranspose(), lesson.settings()).correct == true);
}
#else
void use_cublas(const Lesson& /*lesson*/) {}
#endif

void teach(Lesson& lesson) {
  use_arithmetic();
  use_reports(lesson);
  use_study(lesson);
  if (!lesson.has_gpu()) return;
  use_measure(lesson);
  use_cublas(lesson);
}

int main(int argc, char** argv) {
  const About about{.name = "released-names",
                    .question = "Does a program for the released library still work?",
                    .size = "elements",
                    .size_is_shape = false,
                    .size_is_bytes = false,
                    .repeats = true,
                    .cache = true,
                    .own_file = {"--own", "write its own file"}};
  return run(about, argc, argv, teach);
}
