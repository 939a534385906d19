// Puts each mistake and its fix into words, for the program's own language and framework.
#include "findings.hpp"

namespace doctor {
namespace {

using stopwatch::concat, stopwatch::time_text;

struct Language {
  std::string synchronize;  // It follows the word "call".
  std::string record_in_stream, graph, touch, real_clock;
};

Language language_of(const Location& location, const Summary& summary) {
  if (!location.is_python) {
    return {"cudaDeviceSynchronize()", "cudaEventRecord(event, stream)", "a CUDA graph",
            "cudaMallocHost", "std::chrono::steady_clock"};
  }
  Language python = {"the function that synchronizes the device", "event.record(stream)",
                     "a CUDA graph", "pinned memory", "time.perf_counter()"};
  if (summary.packages.contains("jaxlib")) {
    python.synchronize = "jax.block_until_ready(result)";
    python.graph = "one function with jax.jit";
  } else if (summary.packages.contains("torch")) {
    python.synchronize = "torch.cuda.synchronize()";
    python.graph = "a torch.cuda.CUDAGraph";
    python.touch = "a tensor with pin_memory=True";
  } else if (summary.packages.contains("cupy")) {
    python.synchronize = "cupy.cuda.Device().synchronize()";
    python.touch = "cupyx.empty_pinned";
  } else if (summary.packages.contains("numba")) {
    python.synchronize = "numba.cuda.synchronize()";
  }
  return python;
}

class Advice {
 public:
  Advice(const Mistake& mistake, const Region& region, const Summary& summary)
      : mistake_(mistake),
        one_(mistake.interval),
        region_(region),
        at_(region.location),
        words_(language_of(at_, summary)),
        time_(time_text(mistake.us)) {}

  // Returns the advice and the lesson.
  [[nodiscard]] std::pair<std::string, std::string> text() const {
    const std::string& id = mistake_.id;
    if (id == "no-sync") return {no_sync(), "01-clock-pitfalls"};
    if (id == "cpu-clock") {
      return {concat("This clock counts the CPU's working time, and ", time_text(one_.real_us),
                     " really passed. Use ", words_.real_clock, "."),
              "01-clock-pitfalls"};
    }
    if (id == "earlier-work") {
      return {concat("For ", time_, ", it waited for work that was launched before it. Call ",
                     words_.synchronize, " before ", at_.start, "."),
              "01-clock-pitfalls"};
    }
    if (id == "failed-call")
      return {"The time is negative, because the two events are swapped.", "02-event-timing"};
    if (id == "other-stream") {
      return {concat(time_,
                     " of that work ran in another stream, outside the events. Record both events "
                     "in the stream of the work, with ",
                     words_.record_in_stream,
                     ". With several streams, make them wait for the start, and make the stop wait "
                     "for them."),
              "02-event-timing"};
    }
    if (id == "startup")
      return {concat("Creating the CUDA context took ", time_, ". ", warm_up()),
              "04-warmup-repeats"};
    if (id == "first-launch") return {first_launch(), "04-warmup-repeats"};
    if (id == "debug-build") {
      return {
          "Its kernels were built with -G, which turns off optimization. Build with -lineinfo "
          "instead.",
          "04-warmup-repeats"};
    }
    return id == "too-short" || id.starts_with("launch-") ? little_work() : extra_part();
  }

 private:
  [[nodiscard]] std::string no_sync() const {
    const std::string end = at_.is_timeit ? "at the end of the timed code" : "before " + at_.stop;
    const std::string also =
        one_.starts_too_early && !at_.is_timeit ? concat(", and before ", at_.start) : "";
    const std::string where =
        at_.start == at_.stop && !at_.is_timeit ? "before each read of the clock" : end + also;
    return concat("The clock stopped before the work finished. Call ", words_.synchronize, " ",
                  where, ".");
  }

  [[nodiscard]] std::string warm_up() const {
    const std::string wait =
        region_.is_events ? "" : concat(", and then call ", words_.synchronize);
    return concat("Run the same code once before ", at_.start, wait, ".");
  }

  [[nodiscard]] std::string first_launch() const {
    const auto& us = one_.parts_us;
    if (us[part::jit] > 0.5 * mistake_.us) {
      const char* fix = at_.is_python ? "" : " Build for this GPU, with nvcc -arch=native.";
      return concat("JIT compilation of PTX by the driver took ", time_text(us[part::jit]), ".",
                    fix, " ", warm_up());
    }
    if (us[part::autotuning] > 0.1 * mistake_.us) {
      return concat("A library's autotuning took ", time_,
                    ", and it starts again for each new shape. ", warm_up(),
                    " Do that for each shape.");
    }
    const char* library =
        at_.is_python ? "Compilation or a library's start-up" : "A library's start-up";
    return concat(one_.loads_a_library ? library : "Module loading", " for a first launch took ",
                  time_, ". ", warm_up());
  }

  [[nodiscard]] std::pair<std::string, std::string> extra_part() const {
    const std::string& id = mistake_.id;
    if (id == "repeated-setup") {
      return {concat("Creating a plan, a handle or a module again took ", time_,
                     ", so a warm-up cannot help. "
                     "Create it once, before ",
                     at_.start, ", and use it for every call."),
              "04-warmup-repeats"};
    }
    if (id == "allocation") {
      return {concat("Allocation (", mistake_.repeats->allocation_call, ") took ", time_,
                     ". Allocate before ", at_.start, ", and free after ", at_.stop, "."),
              "02-event-timing"};
    }
    if (id == "transfer") {
      return {concat("Transfers took ", time_, ". Copy the input before ", at_.start,
                     ", and the result after ", at_.stop,
                     region_.is_events ? "" : concat(". Call ", words_.synchronize, " before both"),
                     ". If you want the total, add a second timer around the kernels."),
              "06-cpu-vs-gpu"};
    }
    if (id == "page-faults") {
      return {
          concat("A copy went into new host memory, and its page faults took about ", time_,
                 ". Write to that memory once before ", at_.start, ", or use ", words_.touch, "."),
          "05-bandwidth-limits"};
    }
    return {concat("The GPU waited for host code for ", time_,
                   ". If you want the GPU's time, move that code, "
                   "such as printing or loading data, out of these lines."),
            "03-async-overlap"};
  }

  [[nodiscard]] std::pair<std::string, std::string> little_work() const {
    if (mistake_.id == "launch-blocking") {
      return {"CUDA_LAUNCH_BLOCKING=1 makes each launch wait for its kernel. Unset it.",
              "14-launch-overhead"};
    }
    if (one_.kernels == 0) {
      return {concat("That is only the events' own overhead. Launch the kernel between ", at_.start,
                     " and ", at_.stop, "."),
              "02-event-timing"};
    }
    const std::string fix =
        concat("Give each kernel more work, or time many launches as ", words_.graph,
               ". If a kernel should take longer, check that it stores its result.");
    if (mistake_.id == "too-short")
      return {"A timer's own overhead is a large part of that. " + fix, "02-event-timing"};
    return {concat("It measures launches and synchronizations, and a kernel takes only ",
                   time_text(one_.kernels_us / one_.kernels), ". ", fix),
            "14-launch-overhead"};
  }

  const Mistake& mistake_;
  const Interval& one_;
  const Region& region_;
  const Location& at_;
  Language words_;
  std::string time_;
};

// After one of these errors, the context cannot be used any more.
bool stops_a_kernel(int status) {
  return status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
         status == cudaErrorAssert ||
         (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
}

}  // namespace

Finding describe(const Mistake& mistake, const Region& region, const Diagnosis& diagnosis) {
  const Interval& one = mistake.interval;
  const bool is_missed = mistake.id == "no-sync" || mistake.id == "other-stream";
  const bool means_kernels = one.kernels > 0 && !is_missed;
  std::string verdict = concat(diagnosis.place_of(region), " read ", time_text(one.value_us));
  if (mistake.id == "debug-build" || mistake.id == "failed-call" || one.work_us == 0) {
    verdict += " for " + diagnosis.contents_of(*mistake.repeats) + ".";
  } else {
    const double us =
        means_kernels ? one.kernels_us : one.work_us - one.parts_us[part::page_faults];
    const char* work = !means_kernels ? "GPU work" : one.kernels == 1 ? "kernel" : "kernels";
    verdict += concat(", but ", mistake.id == "earlier-work" ? "its own " : "the ", work, " took ",
                      time_text(us), ".");
  }
  const auto [advice, lesson] = Advice(mistake, region, diagnosis.summary).text();
  const double importance = is_missed ? 2 : std::min(mistake.us / std::max(one.real_us, 1.0), 1.0);
  return {mistake.id, region.location.first, verdict, advice, lesson, importance};
}

Finding describe(const FailedCall& failure, const Diagnosis& diagnosis) {
  const auto status = static_cast<cudaError_t>(failure.status);
  const std::string& place = failure.location.first;
  Finding finding = {
      .id = "failed-call", .location = place, .lesson = "01-clock-pitfalls", .importance = 3};
  finding.verdict = concat(place, place.empty() ? "" : ": ",
                           failure.name.empty() ? "After the program's last call, the GPU reported "
                                                : failure.name + " returned ",
                           stopwatch::explain(status),
                           failure.count > 1 ? concat(", ", failure.count, " times.") : ".");
  if (status == cudaErrorNotReady) {
    finding.advice =
        concat("The GPU had not reached the event, so the program got no time. First call ",
               failure.location.is_python ? "stop.synchronize()." : "cudaEventSynchronize(stop).");
    finding.lesson = "02-event-timing";
  } else if (stops_a_kernel(status)) {
    const auto name = diagnosis.names.find(failure.unfinished_kernel);
    finding.advice =
        concat(name == diagnosis.names.end() ? "A kernel" : "The kernel " + name->second,
               " stopped early, so no later time is valid. Find the bug with compute-sanitizer.");
  } else if (contains(failure.name, {"Launch"})) {
    finding.advice =
        "The kernel did not run, so its time means nothing. Check the grid size, the block size "
        "(at most 1024 threads) and the shared memory size. Call cudaGetLastError() after every "
        "launch.";
  } else {
    finding.advice = "The time of work that failed means nothing. Check the status of every call.";
  }
  return finding;
}

}  // namespace doctor
