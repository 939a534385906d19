// Lesson 03: can the CPU work while the GPU works?
// A launch only queues the kernel. The host is free until it synchronizes.
#include <future>
#include <thread>

#include "../kernels.cuh"
#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

constexpr std::size_t default_repeats = 3;
constexpr double kernel_us = 20'000;
constexpr double host_work_us = 20'000;

// Returns whether the total time is closer to the time of the longer job than to the sum of both.
bool overlapped(double both_us, double job_us = kernel_us) {
  return both_us < std::max(job_us, host_work_us) + std::min(job_us, host_work_us) / 2;
}

// A sleeping thread takes the place of the kernel.
void overlap_without_gpu(Lesson& lesson) {
  const auto sleep = [] {
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(kernel_us));
  };
  const auto both_us = [&](bool wait_first) {
    const double start = now_us();
    const std::future<void> elsewhere = std::async(std::launch::async, sleep);
    if (wait_first) elsewhere.wait();
    keep_busy(host_work_us);
    elsewhere.wait();
    return now_us() - start;
  };
  const auto time_both = [&](bool wait_first) {
    return sample(lesson.repeats(default_repeats), [&] { return both_us(wait_first); });
  };
  const std::string between = "synchronize between the jobs", after = "synchronize after both";
  Table table{.title = "Without a GPU: a sleeping thread and host work", .id = "host-only"};
  // A sleep can last longer than requested. On Windows, it ends at a timer tick, every 15.6 ms.
  const double sleep_us = table
                              .add("the sleep alone", sample(lesson.repeats(default_repeats),
                                                             [&] { return wall_us(sleep); }))
                              .time.median_us;
  table.add(between, time_both(true)).id = "wait-between-them";
  table.add(after, time_both(false)).id = "wait-after-both";
  lesson.show(table);
  lesson.claim({
      .text = "Two jobs overlap only if there is no synchronization between them.",
      .held = overlapped(table.us(after), sleep_us) && !overlapped(table.us(between), sleep_us),
      .evidence = table.versus(after, between),
      .id = "overlap-needs-no-wait",
  });
}

// Launches the kernel, calls `between`, works on the host, and synchronizes.
double both_jobs_us(const Launch& between) {
  const double start = now_us();
  spin<<<1, 1>>>(kernel_us);
  between();
  cudaStreamQuery(nullptr);  // On Windows, this sends the queued work to the GPU.
  keep_busy(host_work_us);
  finish_launches();
  return now_us() - start;
}

void time_implicit_synchronization(Lesson& lesson) {
  const DeviceArray<int> on_gpu(std::vector<int>{42});
  const PinnedArray<int> pinned(1);
  int pageable = 0;
  const auto copy_back = [&](int* to) {
    CUDA_CHECK(cudaMemcpyAsync(to, on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  };

  Table table{.title = "Total time of both jobs, with one call between them",
              .id = "calls-between"};
  const auto add = [&](const std::string& name, const Launch& between) {
    table.add(name, sample(lesson.repeats(default_repeats), [&] { return both_jobs_us(between); }));
  };
  both_jobs_us([] {});  // A warm-up (lesson 04).
  add("nothing", [] {});
  add("cudaDeviceSynchronize", [] { CUDA_CHECK(cudaDeviceSynchronize()); });
  add("cudaMemcpy", [&] {
    CUDA_CHECK(cudaMemcpy(pinned.data(), on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  });
  add("cudaMemcpyAsync, pageable", [&] { copy_back(&pageable); });
  add("cudaMemcpyAsync, pinned", [&] { copy_back(pinned.data()); });
  add("cudaMalloc and cudaFree", [] { const DeviceArray<int> scratch(1); });
  lesson.show(table);

  lesson.claim({
      .text = "If the host synchronizes after both jobs, the total time is that of the longer job.",
      .held = overlapped(table.us("nothing")) && !overlapped(table.us("cudaDeviceSynchronize")),
      .evidence = table.versus("nothing", "cudaDeviceSynchronize"),
      .id = "overlap-takes-the-longer",
  });
  lesson.claim({
      .text = "cudaMemcpy to the host and cudaFree synchronize, which prevents the overlap.",
      .held =
          !overlapped(table.us("cudaMemcpy")) && !overlapped(table.us("cudaMalloc and cudaFree")),
      .evidence = table.versus("cudaMemcpy", "nothing") + "; " +
                  table.versus("cudaMalloc and cudaFree", "nothing"),
      .otherwise = overlapped(table.us("cudaMalloc and cudaFree"))
                       ? "cudaFree did not synchronize. CUDA allows that."
                       : "",
      .id = "memcpy-and-free-wait",
  });
  lesson.claim({
      .text = "A device-to-host cudaMemcpyAsync is asynchronous only with pinned memory.",
      .held = overlapped(table.us("cudaMemcpyAsync, pinned")) &&
              !overlapped(table.us("cudaMemcpyAsync, pageable")),
      .evidence = table.versus("cudaMemcpyAsync, pinned", "cudaMemcpyAsync, pageable"),
      .otherwise = overlapped(table.us("cudaMemcpyAsync, pageable"))
                       ? "The copy to pageable memory did not block. CUDA allows that."
                       : "",
      .id = "async-needs-pinned",
  });
}

void time_eight_streams(Lesson& lesson) {
  const auto eight_kernels = [&](unsigned stream_flags, bool default_stream_between) {
    std::vector<Stream> streams;
    while (streams.size() < 8) streams.emplace_back(stream_flags);
    return sample(lesson.repeats(default_repeats), [&] {
      const double start = now_us();
      for (const Stream& stream : streams) {
        spin<<<1, 1, 0, stream>>>(2000);
        if (default_stream_between) spin<<<1, 1>>>(1);
      }
      finish_launches();
      return now_us() - start;
    });
  };

  Table table{.title = "Eight kernels of 2 ms, one thread each, in eight streams",
              .id = "eight-streams"};
  table.add("no default stream", eight_kernels(cudaStreamDefault, false)).id = "alone";
  table.add("default stream between", eight_kernels(cudaStreamDefault, true));
  table.add("the same, non-blocking streams", eight_kernels(cudaStreamNonBlocking, true));
  lesson.show(table);
  lesson.claim({
      .text = "Launches in the default stream serialize the work in blocking streams.",
      .held = table.speedup("no default stream", "default stream between") > 2,
      .evidence = table.versus("no default stream", "default stream between"),
      .id = "default-stream-serializes",
  });
}

// Each stream runs the three stages of one chunk in order. Different streams can overlap.
void process(const std::uint32_t* in, std::uint32_t* out, std::uint32_t* on_gpu, std::size_t n,
             std::span<const Stream> streams) {
  const std::size_t chunk = (n + streams.size() - 1) / streams.size();
  for (std::size_t first = 0; first < n; first += chunk) {
    const std::size_t count = std::min(chunk, n - first);
    const std::size_t bytes = count * sizeof(std::uint32_t);
    const cudaStream_t stream = streams[first / chunk];
    CUDA_CHECK(cudaMemcpyAsync(on_gpu + first, in + first, bytes, cudaMemcpyHostToDevice, stream));
    launch_advance(on_gpu + first, count, stream);
    CUDA_CHECK(cudaMemcpyAsync(out + first, on_gpu + first, bytes, cudaMemcpyDeviceToHost, stream));
  }
  finish_launches();
}

// The times of the job's three stages.
struct Stages {
  double to_device_us, kernel_us, to_host_us;

  [[nodiscard]] double total_us() const { return to_device_us + kernel_us + to_host_us; }

  // With perfect overlap, the job takes as long as its busiest engine. One copy engine must do both
  // transfers.
  [[nodiscard]] double overlapped_us(const Device& gpu) const {
    return std::max({to_device_us, kernel_us, to_host_us,
                     gpu.copy_engines < 2 ? to_device_us + to_host_us : 0});
  }
};

std::string unless_chunks_overlap(const Device& gpu, const Stages& pinned) {
  const double best = pinned.total_us() / pinned.overlapped_us(gpu);
  return reason::first_of(
      {reason::when(pinned.total_us() < 1000,
                    "The job is so short that the launch overhead of eight chunks matters."),
       reason::when(
           best < 1.6,
           concat("Even perfect overlap would be only ", three_digits(best), "x as fast, because ",
                  gpu.copy_engines < 2 && pinned.overlapped_us(gpu) > pinned.kernel_us
                      ? "this GPU has only one copy engine."
                      : "one stage takes most of the time."))});
}

Stages time_each_stage(Lesson& lesson, std::span<const std::uint32_t> in, std::uint32_t* out,
                       std::uint32_t* on_gpu) {
  const std::size_t n = in.size();
  const std::size_t bytes = in.size_bytes();
  Table table{
      .title = "Each stage of the job, timed separately", .size = concat(n), .id = "stages"};
  const auto add = [&](const std::string& name, const std::string& id, const Launch& stage) {
    const Launch run_and_synchronize = [&] {
      stage();
      finish_launches();
    };
    const Summary time =
        sample(lesson.repeats(default_repeats), [&] { return wall_us(run_and_synchronize); });
    table.add(name, time).id = id;
  };
  add("host to device", "upload-pinned",
      [&] { CUDA_CHECK(cudaMemcpy(on_gpu, in.data(), bytes, cudaMemcpyHostToDevice)); });
  add("device to host", "download-pinned",
      [&] { CUDA_CHECK(cudaMemcpy(out, on_gpu, bytes, cudaMemcpyDeviceToHost)); });
  add("kernel", "kernel", [&] { launch_advance(on_gpu, n, nullptr); });
  lesson.show(table);
  return {table.us("host to device"), table.us("kernel"), table.us("device to host")};
}

void overlap_transfers(Lesson& lesson) {
  const std::size_t default_bytes = std::min(pinnable_bytes(256 << 20), free_device_bytes()) / 2;
  const std::size_t n = lesson.options().size.value_or(default_bytes / sizeof(std::uint32_t));
  const DeviceArray<std::uint32_t> on_gpu(n);
  require_host_memory(2 * on_gpu.bytes());
  fill(on_gpu.span(), Random<std::uint32_t>{});
  const PinnedArray<std::uint32_t> in(on_gpu.to_host()), out(n);
  const Stages stages = time_each_stage(lesson, in.span(), out.data(), on_gpu.data());

  const std::vector<Stream> streams(8);
  const Step expected = all_steps();
  const Check check =
      matches_on_host(out.span(), [&](std::size_t i) { return expected(in.data()[i]); });
  Table table{.title = "The whole job in chunks, with one stream per chunk",
              .size = concat(n),
              .id = "chunks"};
  for (const std::size_t chunks : {1, 2, 8}) {
    const Launch job = [&] {
      process(in.data(), out.data(), on_gpu.data(), n, std::span(streams).first(chunks));
    };
    require_right("the chunked result", check, job);
    const Summary time = sample(lesson.repeats(default_repeats), [&] { return wall_us(job); });
    Row& row = table.add(concat("pinned, ", chunks, chunks == 1 ? " chunk" : " chunks"), time);
    row.id = concat("pinned-in-", chunks);
    row.correct = true;
  }
  lesson.show(table);
  lesson.claim({
      .text =
          "With pinned memory, chunks let the transfers overlap with each other and the kernel.",
      .held = table.speedup("pinned, 8 chunks", "pinned, 1 chunk") > 1.3,
      .evidence = table.versus("pinned, 8 chunks", "pinned, 1 chunk"),
      .id = "chunks-overlap",
      .unless = unless_chunks_overlap(lesson.device(), stages),
  });
}

void run_experiments(Lesson& lesson) {
  if (const auto size = lesson.options().size; size && lesson.has_gpu()) {
    require_device_memory(*size * sizeof(std::uint32_t));  // Fails early if it is too large.
  }
  overlap_without_gpu(lesson);
  if (lesson.gpu_for("implicit synchronization")) time_implicit_synchronization(lesson);
  if (lesson.gpu_for("streams and the default stream")) time_eight_streams(lesson);
  if (lesson.gpu_for("overlapping transfers with kernels")) overlap_transfers(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "03-async-overlap",
              .question = "Can the CPU work while the GPU works?",
              .size = "the number of 4-byte elements in the transfer experiments",
              .repeats = true},
             argc, argv, run_experiments);
}
