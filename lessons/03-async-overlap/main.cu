// Lesson 03: can the CPU work while the GPU does?
// A launch only queues the kernel. What matters is where the host next waits.
#include <future>
#include <thread>

#include "kernels.cuh"
#include "stopwatch.cuh"

using namespace stopwatch;

constexpr double kernel_us = 20'000;
constexpr double host_work_us = 20'000;
constexpr std::size_t usual_repeats = 3;

// Whether both jobs took nearer to the longer one's time than to their sum.
bool overlapped(double both_us) {
  return both_us < std::max(kernel_us, host_work_us) + std::min(kernel_us, host_work_us) / 2;
}

// The idea with no GPU in it: start something that runs elsewhere, work, and wait.
void start_work_wait(Lesson& lesson) {
  const auto both_us = [](bool wait_first) {
    const double start = now_us();
    const std::future<void> elsewhere = std::async(std::launch::async, [] {
      std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(kernel_us));
    });
    if (wait_first) elsewhere.wait();
    keep_busy(host_work_us);
    elsewhere.wait();
    return now_us() - start;
  };
  Table table{.title = "On the host alone: a sleeping thread, and host work"};
  table.add("wait between them",
            sample(lesson.repeats(usual_repeats), [&] { return both_us(true); }));
  table.add("wait after both",
            sample(lesson.repeats(usual_repeats), [&] { return both_us(false); }));
  lesson.show(table);
  lesson.claim({
      .text = "Two jobs overlap only if nothing waits between them.",
      .held = overlapped(table.us("wait after both")) && !overlapped(table.us("wait between them")),
      .evidence = table.versus("wait after both", "wait between them"),
      .otherwise = "No core was free to start the thread.",
  });
}

struct Timeline {
  Span kernel, blocked, host_work, wait;
};

// Launches the kernel, calls `between`, works on the host, and waits. Events time the kernel and
// steady_clock the host; both count from one moment at which the GPU was idle.
Timeline overlap(const Launch& between) {
  const Event origin, start, stop;
  CUDA_CHECK(cudaEventRecord(origin));
  CUDA_CHECK(cudaEventSynchronize(origin));
  const double origin_us = now_us();

  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1>>>(kernel_us);
  CUDA_CHECK(cudaEventRecord(stop));
  between();
  const double free_to_work = now_us() - origin_us;
  keep_busy(host_work_us);
  const double worked = now_us() - origin_us;
  finish_launches();
  const double done = now_us() - origin_us;

  return {.kernel = {elapsed_us(origin, start), elapsed_us(origin, stop)},
          .blocked = {0, free_to_work},
          .host_work = {free_to_work, worked},
          .wait = {worked, done}};
}

void wait_for_gpu() { CUDA_CHECK(cudaDeviceSynchronize()); }
void carry_on() {}

void draw_timelines(Lesson& lesson) {
  overlap(carry_on);  // Warms up: lesson 04.
  const Timeline in_turn = overlap(wait_for_gpu);
  const Timeline together = overlap(carry_on);
  const double total_us = std::max(in_turn.wait.end_us, together.wait.end_us);

  Table spans{.title = "Timelines"};
  const auto record = [&](const std::string& name, Span span) {
    spans.add(name, summarise({span.end_us - span.start_us})).with("start_us", span.start_us);
  };
  const auto show = [&](const std::string& name, const Timeline& t) {
    const std::string waits = draw(t.wait, 'w', total_us, draw(t.blocked, 'w', total_us));
    lesson.print(name + ": " + time_text(t.wait.end_us) + " (K kernel, H host work, w waiting)" +
                 "\n  GPU   " + draw(t.kernel, 'K', total_us) + "\n  host  " +
                 draw(t.host_work, 'H', total_us, waits) + "\n");
    record(name + ": kernel", t.kernel);
    record(name + ": host work", t.host_work);
  };
  show("Wait between them", in_turn);
  show("Wait after both", together);
  lesson.record(spans);
}

void undo_the_overlap(Lesson& lesson) {
  const DeviceArray<int> on_gpu(std::vector{42});
  const PinnedArray<int> pinned(1);
  int pageable = 0;
  const auto copy_back = [&](int* to) {
    CUDA_CHECK(cudaMemcpyAsync(to, on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  };

  Table table{.title = "The same two jobs, by what the host calls between them"};
  const auto add = [&](const std::string& name, const Launch& between) {
    table.add(name,
              sample(lesson.repeats(usual_repeats), [&] { return overlap(between).wait.end_us; }));
  };
  add("nothing", carry_on);
  add("cudaDeviceSynchronize", wait_for_gpu);
  add("cudaMemcpy", [&] {
    CUDA_CHECK(cudaMemcpy(pinned.data(), on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  });
  add("cudaMemcpyAsync, pageable", [&] { copy_back(&pageable); });
  add("cudaMemcpyAsync, pinned", [&] { copy_back(pinned.data()); });
  add("cudaMalloc and cudaFree", [] { const DeviceArray<int> scratch(1); });
  lesson.show(table);

  lesson.claim({
      .text = "With the wait after both jobs, they take as long as the longer one.",
      .held = overlapped(table.us("nothing")) && !overlapped(table.us("cudaDeviceSynchronize")),
      .evidence = table.versus("nothing", "cudaDeviceSynchronize"),
      .otherwise = "Launches block (CUDA_LAUNCH_BLOCKING=1), or the driver held the launch back.",
  });
  lesson.claim({
      .text = "cudaMemcpy and cudaFree wait for the kernel, and so undo the overlap.",
      .held =
          !overlapped(table.us("cudaMemcpy")) && !overlapped(table.us("cudaMalloc and cudaFree")),
      .evidence = table.versus("cudaMemcpy", "nothing") + "; " +
                  table.versus("cudaMalloc and cudaFree", "nothing"),
      .otherwise = "cudaFree is allowed to wait, but need not.",
  });
  lesson.claim({
      .text = "An async copy back is asynchronous only into pinned memory.",
      .held = overlapped(table.us("cudaMemcpyAsync, pinned")) &&
              !overlapped(table.us("cudaMemcpyAsync, pageable")),
      .evidence = table.versus("cudaMemcpyAsync, pinned", "cudaMemcpyAsync, pageable"),
      .otherwise = "Launches block, or this GPU reaches pageable memory directly.",
  });
}

void share_the_card(Lesson& lesson) {
  const auto eight_kernels = [&](unsigned stream_flags, bool default_stream_between) {
    std::vector<Stream> streams;
    while (streams.size() < 8) streams.emplace_back(stream_flags);
    return sample(lesson.repeats(usual_repeats), [&] {
      const double start = now_us();
      for (const Stream& stream : streams) {
        spin<<<1, 1, 0, stream>>>(2000);
        if (default_stream_between) spin<<<1, 1>>>(1);
      }
      finish_launches();
      return now_us() - start;
    });
  };

  Table table{.title = "Eight kernels of 2 ms, one thread each, on eight streams"};
  table.add("alone", eight_kernels(cudaStreamDefault, false));
  table.add("default stream between", eight_kernels(cudaStreamDefault, true));
  table.add("the same, non-blocking streams", eight_kernels(cudaStreamNonBlocking, true));
  lesson.show(table);
  lesson.claim({
      .text = "A launch on the default stream makes ordinary streams run one after another.",
      .held = table.speedup("alone", "default stream between") > 2,
      .evidence = table.versus("alone", "default stream between"),
      .otherwise = "It was built with --default-stream per-thread, or launches block.",
  });
}

// The input and the output of the chunked job, in one kind of host memory.
struct HostData {
  std::string kind;
  std::span<std::uint32_t> in, out;
};

void time_each_stage(Lesson& lesson, std::span<const HostData> kinds, std::uint32_t* on_gpu) {
  const std::size_t n = kinds[0].in.size();
  const std::size_t bytes = kinds[0].in.size_bytes();
  Table table{.title = "Each stage of the job alone", .size = concat(n)};
  const auto add = [&](const std::string& name, const Launch& stage) {
    const Launch to_the_end = [&] {
      stage();
      finish_launches();
    };
    table.add(name, sample(lesson.repeats(usual_repeats), [&] { return wall_us(to_the_end); }));
  };
  for (const HostData& host : kinds) {
    add("upload, " + host.kind,
        [&] { CUDA_CHECK(cudaMemcpy(on_gpu, host.in.data(), bytes, cudaMemcpyHostToDevice)); });
    add("download, " + host.kind,
        [&] { CUDA_CHECK(cudaMemcpy(host.out.data(), on_gpu, bytes, cudaMemcpyDeviceToHost)); });
  }
  add("kernel", [&] { launch_advance(on_gpu, n, nullptr); });
  lesson.show(table);
}

void hold_the_host(Lesson& lesson, std::span<const HostData> kinds, std::uint32_t* on_gpu) {
  const Stream for_kernel, for_copy;
  const std::size_t bytes = kinds[0].in.size_bytes();
  Table table{.title = concat("How long cudaMemcpyAsync holds the host: ", bytes_text(bytes),
                              " up, beside a kernel")};
  for (const HostData& host : kinds) {
    table.add(host.kind, sample(lesson.repeats(usual_repeats), [&] {
                spin<<<1, 1, 0, for_kernel>>>(kernel_us);
                const double start = now_us();
                CUDA_CHECK(cudaMemcpyAsync(on_gpu, host.in.data(), bytes, cudaMemcpyHostToDevice,
                                           for_copy));
                const double held_us = now_us() - start;
                finish_launches();
                return held_us;
              }));
  }
  lesson.show(table);
  lesson.claim({
      .text = "A large async upload from pageable memory holds the host; a pinned one does not.",
      .held = table.speedup("pinned", "pageable") > 10,
      .evidence = table.versus("pinned", "pageable"),
      .otherwise = "The copy is small enough for the driver to stage at once.",
  });
}

void overlap_in_chunks(Lesson& lesson, std::span<const HostData> kinds, std::uint32_t* on_gpu) {
  const std::size_t n = kinds[0].in.size();
  const std::vector<Stream> streams(8);
  const Step expected = all_steps();

  Table table{.title = "Upload, kernel and download, in chunks over streams", .size = concat(n)};
  for (const HostData& host : kinds) {
    const Check check =
        matches_on_host(host.out, [&](std::size_t i) { return expected(host.in[i]); });
    for (const std::size_t chunks : {1, 2, 8}) {
      const Launch job = [&] {
        process(host.in.data(), host.out.data(), on_gpu, n, std::span(streams).first(chunks));
      };
      require_right("the chunked result", check, job);
      const Summary time = sample(lesson.repeats(usual_repeats), [&] { return wall_us(job); });
      table.add(concat(host.kind, " in ", chunks), time).correct = true;
    }
  }
  lesson.show(table);
  lesson.claim({
      .text = "With pinned memory, chunks hide the copies behind one another and the kernel.",
      .held = table.speedup("pinned in 8", "pinned in 1") > 1.3,
      .evidence = table.versus("pinned in 8", "pinned in 1"),
      .otherwise = "The chunks are too small, one stage dwarfs the others, or the card has one "
                   "copy engine.",
  });
  lesson.claim({
      .text = "The same chunks in pageable memory stay far behind.",
      .held = table.speedup("pinned in 8", "pageable in 8") > 1.5,
      .evidence = table.versus("pinned in 8", "pageable in 8"),
      .otherwise = "The job is too small, or the kernel dwarfs the copies.",
  });
}

void overlap_copies(Lesson& lesson) {
  const std::size_t usual_bytes = std::min<std::size_t>(128 << 20, free_device_bytes() / 2);
  const std::size_t n = lesson.options().size.value_or(usual_bytes / sizeof(std::uint32_t));
  const DeviceArray<std::uint32_t> on_gpu(n);
  require_host_memory(4 * on_gpu.bytes());
  fill(on_gpu.span(), Random<std::uint32_t>{});
  std::vector<std::uint32_t> pageable_in = on_gpu.to_host();
  std::vector<std::uint32_t> pageable_out(n);
  const PinnedArray<std::uint32_t> pinned_in(pageable_in), pinned_out(n);

  const std::vector<HostData> kinds = {{"pageable", pageable_in, pageable_out},
                                       {"pinned", pinned_in.span(), pinned_out.span()}};
  time_each_stage(lesson, kinds, on_gpu.data());
  hold_the_host(lesson, kinds, on_gpu.data());
  overlap_in_chunks(lesson, kinds, on_gpu.data());
}

void teach(Lesson& lesson) {
  if (const auto size = lesson.options().size; size && lesson.has_gpu()) {
    require_device_memory(*size * sizeof(std::uint32_t));  // Says so now, not after the rest.
  }
  start_work_wait(lesson);
  if (lesson.gpu_for("timelines of a kernel beside host work")) draw_timelines(lesson);
  if (lesson.gpu_for("calls that undo the overlap")) undo_the_overlap(lesson);
  if (lesson.gpu_for("streams and the default stream")) share_the_card(lesson);
  if (lesson.gpu_for("copies beside kernels, pageable and pinned")) overlap_copies(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "03-async-overlap",
              .question = "Can the CPU work while the GPU does?",
              .size = "4-byte elements in the chunked job",
              .repeats = true},
             argc, argv, teach);
}
