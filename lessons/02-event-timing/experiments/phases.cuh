// Times a whole GPU job with one pair of events, and then each phase separately.
#pragma once

#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "support/event_pair.cuh"

using namespace stopwatch;

// Random vectors, in 16 bits so that no sum overflows.
inline std::vector<int> random_vector(std::size_t n, std::uint64_t seed) {
  std::vector<int> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = Random<std::int16_t>{seed}(i);
  return values;
}

struct OnGpu {
  explicit OnGpu(std::size_t n) : a(n), b(n), sum(n) {}  // Three calls of cudaMalloc.
  DeviceArray<int> a, b, sum;
};

// The whole job, phase by phase. It frees its device memory when it goes.
struct Job {
  const std::vector<int>& a;
  const std::vector<int>& b;
  std::vector<int>& sum;
  std::unique_ptr<OnGpu> gpu{};

  void allocate() { gpu = std::make_unique<OnGpu>(sum.size()); }
  void upload() const {
    CUDA_CHECK(cudaMemcpy(gpu->a.data(), a.data(), gpu->a.bytes(), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(gpu->b.data(), b.data(), gpu->b.bytes(), cudaMemcpyHostToDevice));
  }
  void kernel() const { launch_add(gpu->a.data(), gpu->b.data(), gpu->sum.data(), sum.size()); }
  void download() const {
    CUDA_CHECK(cudaMemcpy(sum.data(), gpu->sum.data(), gpu->sum.bytes(), cudaMemcpyDeviceToHost));
  }
  void all() {
    allocate();
    upload();
    kernel();
    download();
  }
};

inline void time_the_phases(Lesson& lesson, const std::vector<int>& a, const std::vector<int>& b,
                            std::vector<int>& sum, const Check& check) {
  Table table{.title = "The same sum on the GPU: one pair of events, then a pair a phase",
              .size = concat(sum.size()),
              .id = "phases"};
  require_right("the GPU's sum", check, [&] { Job{a, b, sum}.all(); });  // It warms up, too.

  std::vector<double> all, allocate, upload, kernel, download;
  for (std::size_t i = 0; i < lesson.repeats(usual_repeats); ++i) {
    {
      Job job{a, b, sum};
      all.push_back(time_with_events_us([&] { job.all(); }));
    }
    Job job{a, b, sum};
    allocate.push_back(time_with_events_us([&] { job.allocate(); }));
    upload.push_back(time_with_events_us([&] { job.upload(); }));
    kernel.push_back(time_with_events_us([&] { job.kernel(); }));
    download.push_back(time_with_events_us([&] { job.download(); }));
  }
  table.add("everything", summarise(all)).correct = true;
  table.add("allocate", summarise(allocate));
  table.add("upload", summarise(upload));
  table.add("kernel", summarise(kernel));
  table.add("download", summarise(download));
  lesson.show(table);
  lesson.claim({
      .text = "The kernel is under a quarter of what one pair round everything reads.",
      .held = table.speedup("kernel", "everything") > 4,
      .evidence = table.versus("kernel", "everything"),
      .otherwise = "Launches are slow here, as under Windows' display driver.",
      .id = "kernel-is-small-part",
  });
}

inline void add_vectors(Lesson& lesson) {
  const std::size_t n = lesson.options().size.value_or(10'000);
  const Work work{.bytes_read = 2 * n * sizeof(int), .bytes_written = n * sizeof(int)};
  if (lesson.has_gpu()) require_device_memory(work.bytes());
  require_host_memory(work.bytes());
  const std::vector<int> a = random_vector(n, 1);
  const std::vector<int> b = random_vector(n, 2);
  std::vector<int> sum(n);
  const Check check = matches_on_host(std::span(sum), [&](std::size_t i) { return a[i] + b[i]; });

  const auto cpu_loop = [&] {
    for (std::size_t i = 0; i < n; ++i) sum[i] = a[i] + b[i];
  };
  Table table{
      .title = "The sum of two int vectors, on the host", .size = concat(n), .id = "cpu-loop"};
  table.add("cpu loop", measure_on_host(cpu_loop, work, lesson.settings(), check));
  lesson.show(table);

  if (lesson.gpu_for("the sum, phase by phase")) time_the_phases(lesson, a, b, sum, check);
}
