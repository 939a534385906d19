// Lesson 01: can I time a kernel with clock()?
// Every clock here times work whose length is known, so a wrong reading shows at a glance.
#include "clocks.hpp"
#include "kernels.cuh"
#include "stopwatch.cuh"

using namespace stopwatch;

constexpr double known_us = 50'000;
constexpr std::size_t usual_repeats = 3;

// Times `code` a few times. What it left running on the GPU ends before the next reading starts.
template <class Code>
Summary readings(const Lesson& lesson, Clock clock, const Code& code) {
  return sample(lesson.repeats(usual_repeats), [&] {
    const double us = time_us(clock, code);
    if (lesson.has_gpu()) finish_launches();
    return us;
  });
}

void launch() {
  spin<<<1, 1>>>(known_us);
  CUDA_CHECK(cudaGetLastError());
}

void launch_and_wait() {
  launch();
  CUDA_CHECK(cudaDeviceSynchronize());
}

bool is_about(double us, double expected_us) { return std::abs(us / expected_us - 1) < 0.1; }

void time_a_kernel(Lesson& lesson) {
  launch_and_wait();  // The first launch is slow for reasons of its own: lesson 04.

  Table table{.title = concat("One kernel of ", time_text(known_us), ", five readings")};
  table.add("steady_clock, no wait", readings(lesson, steady_clock_us, launch));
  table.add("steady_clock, wait", readings(lesson, steady_clock_us, launch_and_wait));
  table.add("clock(), no wait", readings(lesson, c_clock_us, launch));

  // The same wait twice: first the thread polls the GPU, then it sleeps until it is woken.
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  table.add("clock(), spinning wait", readings(lesson, c_clock_us, launch_and_wait));
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  table.add("clock(), blocking wait", readings(lesson, c_clock_us, launch_and_wait));
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
  lesson.show(table);

  lesson.claim({
      .text = "Without a wait, a host clock times the launch and not the kernel.",
      .held = table.us("steady_clock, no wait") < known_us / 10,
      .evidence = table.versus("steady_clock, no wait", "steady_clock, wait"),
      .otherwise = "Launches block here: CUDA_LAUNCH_BLOCKING=1, or a profiler.",
  });
  lesson.claim({
      .text = "With a wait, steady_clock reads the kernel's length to within 10%.",
      .held = is_about(table.us("steady_clock, wait"), known_us),
      .evidence = concat(time_text(table.us("steady_clock, wait")), " for a kernel of ",
                         time_text(known_us)),
      .otherwise = "Another program shares the card.",
  });
  lesson.claim({
      .text = "What clock() reads depends on how the thread waits.",
      .held = table.speedup("clock(), blocking wait", "clock(), spinning wait") > 5,
      .evidence = table.versus("clock(), blocking wait", "clock(), spinning wait"),
      .otherwise = "This platform's clock() counts wall time, as MSVC's does.",
  });
}

void blame_the_next_step(Lesson& lesson) {
  const DeviceArray<int> answer(std::vector{42});
  int on_host = 0;
  const auto copy_back = [&] {
    CUDA_CHECK(cudaMemcpy(&on_host, answer.data(), sizeof(int), cudaMemcpyDeviceToHost));
  };
  const auto copy_after = [&](void (*earlier)()) {
    return sample(lesson.repeats(usual_repeats), [&] {
      earlier();
      return time_us(steady_clock_us, copy_back);
    });
  };

  Table table{.title = "Copying 4 bytes back after that kernel"};
  table.add("straight after the launch", copy_after(launch));
  table.add("after a wait", copy_after(launch_and_wait));
  lesson.show(table);
  lesson.claim({
      .text = "The next call that waits is billed for the kernel.",
      .held = table.us("straight after the launch") > 0.9 * known_us &&
              table.us("after a wait") < known_us / 10,
      .evidence = table.versus("straight after the launch", "after a wait"),
      .otherwise = "Launches block here, so the kernel had already ended.",
  });
}

void time_a_failed_launch(Lesson& lesson) {
  constexpr int largest = 1 << 25;
  const DeviceArray<int> out(largest);
  const auto launch_with = [&](int threads, int n) {
    write_indices<<<blocks_for(n, threads), threads>>>(out.data(), n);
  };

  Table table{.title = "Writing ints, with a wait but no look at the launch's error"};
  for (const int threads : {1500, 1024}) {
    for (const int n : {largest / 1024, largest}) {
      cudaError_t status = cudaSuccess;
      const Summary time = sample(lesson.repeats(21), [&] {
        const double us = time_us(steady_clock_us, [&] {
          launch_with(threads, n);
          CUDA_CHECK(cudaDeviceSynchronize());  // Succeeds: there was nothing to wait for.
        });
        status = cudaGetLastError();  // The call that was missing.
        return us;
      });
      table.size = concat(n);
      table.add(concat(threads, " threads a block"), time).note = cudaGetErrorName(status);
    }
  }
  lesson.show(table);

  std::string refusal;
  try {
    measure([&] { launch_with(1500, largest); }, {});
  } catch (const CudaError& error) {
    refusal = error.what();
  }
  lesson.claim({
      .text = "A launch of 1,500 threads a block fails, and stopwatch::measure refuses to time it.",
      .held = !refusal.empty(),
      .evidence = refusal.empty() ? "It was timed." : refusal,
      .otherwise = "This card takes blocks of that size.",
  });
}

void time_the_host(Lesson& lesson) {
  const auto sleep = [] {
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(known_us));
  };
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  const auto serial = [] { compute_on(1); };
  const auto parallel = [&] { compute_on(threads); };

  Table table{.title = concat("A sleep of ", time_text(known_us),
                              ", then one job on 1 thread and on ", threads)};
  table.add("steady_clock, sleep", readings(lesson, steady_clock_us, sleep));
  table.add("clock(), sleep", readings(lesson, c_clock_us, sleep));
  table.add("steady_clock, serial", readings(lesson, steady_clock_us, serial));
  table.add("clock(), serial", readings(lesson, c_clock_us, serial));
  table.add("steady_clock, parallel", readings(lesson, steady_clock_us, parallel));
  table.add("clock(), parallel", readings(lesson, c_clock_us, parallel));
  lesson.show(table);

  const double true_speedup = table.speedup("steady_clock, parallel", "steady_clock, serial");
  const double clock_speedup = table.speedup("clock(), parallel", "clock(), serial");
  lesson.claim({
      .text = "clock() does not see a sleep.",
      .held = table.us("clock(), sleep") < known_us / 10,
      .evidence = table.versus("clock(), sleep", "steady_clock, sleep"),
      .otherwise = "This platform's clock() counts wall time, as MSVC's does.",
  });
  lesson.claim({
      .text = "clock() adds up busy threads, so it hides a real speed-up.",
      .held = true_speedup > 1.3 * clock_speedup,
      .evidence = concat(threads, " threads are ", three_digits(true_speedup),
                         "x as fast as one by steady_clock, and ", three_digits(clock_speedup),
                         "x by clock()"),
      .otherwise = "No second core was free, or this clock() counts wall time.",
  });
}

void mistake_ticks(Lesson& lesson) {
  const std::clock_t start = std::clock();
  keep_busy(known_us);
  const auto ticks = static_cast<double>(std::clock() - start);

  Table table{.title = concat("A busy loop of ", time_text(known_us), ", in ticks of clock()")};
  table.add("ticks as milliseconds", summarise({1e3 * ticks}));
  table.add("ticks / CLOCKS_PER_SEC", summarise({1e6 * ticks / CLOCKS_PER_SEC}));
  lesson.show(table);
  lesson.claim({
      .text = "A tick of clock() is not a millisecond.",
      .held = table.us("ticks as milliseconds") > 10 * known_us,
      .evidence = concat(fixed(ticks, 0), " ticks in ", time_text(known_us), "; CLOCKS_PER_SEC is ",
                         CLOCKS_PER_SEC),
      .otherwise = "With MSVC it is one, which is how the habit spread.",
  });
}

void find_resolutions(Lesson& lesson) {
  Table table{.title = "The smallest step of each clock"};
  for (const NamedClock& clock : host_clocks) {
    const auto step_us = [&] { return smallest_step_us(clock.read_us); };
    table.add(clock.name, sample(lesson.repeats(usual_repeats), step_us)).note = clock.counts;
  }
  lesson.show(table);
}

void count_device_cycles(Lesson& lesson) {
  constexpr int waves = 8;
  const DeviceArray<long long> cycles(1);
  const auto run = [&] {
    launch_waves(waves, 1000, cycles.data());
    CUDA_CHECK(cudaDeviceSynchronize());
  };
  run();

  Table table{.title = concat("A kernel that runs as ", waves, " waves of blocks, 1 ms each")};
  table.add("steady_clock, wait", readings(lesson, steady_clock_us, run));
  const auto counted = static_cast<double>(cycles.to_host()[0]);
  const double mhz = gpu_clock_mhz();
  table.add("clock64() in one block", summarise({counted / mhz}))
      .with("cycles", counted)
      .with("MHz", std::round(mhz));
  lesson.show(table);
  lesson.claim({
      .text = "clock64() times one thread's own stay on the card, not the kernel.",
      .held = table.speedup("clock64() in one block", "steady_clock, wait") > waves / 2.0,
      .evidence = table.versus("clock64() in one block", "steady_clock, wait"),
      .otherwise = "The GPU's clock changed between the count and its conversion.",
  });
}

void teach(Lesson& lesson) {
  if (lesson.gpu_for("a kernel of known length, on each host clock")) time_a_kernel(lesson);
  if (lesson.gpu_for("a small copy billed for a kernel")) blame_the_next_step(lesson);
  if (lesson.gpu_for("a launch that fails unnoticed")) time_a_failed_launch(lesson);
  time_the_host(lesson);
  mistake_ticks(lesson);
  find_resolutions(lesson);
  if (lesson.gpu_for("clock64() on the device")) count_device_cycles(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "01-clock-pitfalls",
              .question = "Can I time a kernel with clock()?",
              .repeats = true},
             argc, argv, teach);
}
