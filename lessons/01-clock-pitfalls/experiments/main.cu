// Lesson 01: can I time a kernel with clock()?
// Each clock times work whose duration is known, so a wrong measurement is easy to see.
#include <algorithm>
#include <ctime>
#include <thread>

#include "stopwatch.cuh"
#include "stopwatch/course/conditions.hpp"

using namespace stopwatch;

constexpr double known_us = 50'000;  // The duration of the work that tests a clock.
constexpr std::size_t usual_repeats = 3;

// A clock returns the current time in microseconds. The library's `now_us` reads steady_clock.
using Clock = double (*)();

// clock() returns ticks, and one second has CLOCKS_PER_SEC ticks. On Linux it counts the CPU time
// of all the program's threads. With MSVC it counts wall-clock time.
double c_clock_us() { return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

#ifdef _WIN32
const std::string if_wall_clock = "On Windows, clock() measures wall-clock time.";
#else
const std::string if_wall_clock;  // Empty, because the claims about CPU time apply here.
#endif

// Times `code` several times. The GPU is idle again before each measurement starts.
template <class Code>
Summary time_repeatedly(const Lesson& lesson, Clock clock, const Code& code) {
  return sample(lesson.repeats(usual_repeats), [&] {
    const double start = clock();
    code();
    const double us = clock() - start;
    if (lesson.has_gpu()) finish_launches();
    return us;
  });
}

// Divides a fixed amount of arithmetic among `threads` threads, and waits for all of them.
void compute_on(unsigned threads) {
  constexpr unsigned steps = 40'000'000;
  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (unsigned t = 0; t < threads; ++t) {
    workers.emplace_back([=] {
      unsigned state = t;
      for (unsigned i = 0; i < steps / threads; ++i) state = state * state + i;
      // The compiler would delete a loop whose result is not used (lesson 04).
      [[maybe_unused]] const volatile unsigned kept = state;
    });
  }
  for (std::thread& worker : workers) worker.join();
}

void time_the_host(Lesson& lesson) {
  const auto sleep = [] {
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(known_us));
  };
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  const auto serial = [] { compute_on(1); };
  const auto parallel = [&] { compute_on(threads); };

  Table table{.title = concat("A sleep of ", time_text(known_us),
                              ", then one job on 1 thread and on ", threads, " threads"),
              .id = "host-work"};
  table.add("steady_clock, sleep", time_repeatedly(lesson, now_us, sleep));
  table.add("clock(), sleep", time_repeatedly(lesson, c_clock_us, sleep));
  table.add("steady_clock, serial", time_repeatedly(lesson, now_us, serial));
  table.add("clock(), serial", time_repeatedly(lesson, c_clock_us, serial));
  table.add("steady_clock, parallel", time_repeatedly(lesson, now_us, parallel));
  table.add("clock(), parallel", time_repeatedly(lesson, c_clock_us, parallel));
  lesson.show(table);

  const double true_speedup = table.speedup("steady_clock, parallel", "steady_clock, serial");
  const double clock_speedup = table.speedup("clock(), parallel", "clock(), serial");
  lesson.claim({
      .text = "clock() does not count the time that a thread sleeps.",
      .held = table.us("clock(), sleep") < known_us / 10,
      .evidence = table.versus("clock(), sleep", "steady_clock, sleep"),
      .id = "clock-misses-sleep",
      .unless = if_wall_clock,
  });
  lesson.claim({
      .text = "clock() adds the time of all threads together, so it hides a real speedup.",
      .held = true_speedup > 1.3 * clock_speedup,
      .evidence = concat(threads, " threads are ", three_digits(true_speedup),
                         "x as fast as one according to steady_clock, and ",
                         three_digits(clock_speedup), "x according to clock()"),
      .id = "clock-adds-threads",
      .unless = reason::first_of(
          {if_wall_clock,
           reason::when(true_speedup < 1.5,
                        "The threads did not have enough free CPU cores for a real speedup.")}),
  });
}

void launch() {
  spin<<<1, 1>>>(known_us);
  CUDA_CHECK(cudaGetLastError());
}

void launch_and_synchronize() {
  launch();
  CUDA_CHECK(cudaDeviceSynchronize());
}

void time_a_kernel(Lesson& lesson) {
  launch_and_synchronize();  // A warm-up, because the first launch is slower (lesson 04).

  const std::string unsynchronized = "steady_clock, no synchronization";
  const std::string synchronized = "steady_clock, synchronized";
  const std::string polling = "clock(), the CPU polls the GPU";
  const std::string sleeping = "clock(), the CPU sleeps";
  Table table{.title = concat("One kernel of ", time_text(known_us), ", timed in five ways"),
              .id = "one-kernel"};
  const auto add = [&](const std::string& name, Clock clock, void (*code)(), const char* id) {
    table.add(name, time_repeatedly(lesson, clock, code)).id = id;
  };
  add(unsynchronized, now_us, launch, "steady-clock-no-wait");
  add(synchronized, now_us, launch_and_synchronize, "steady-clock-wait");
  add("clock(), no synchronization", c_clock_us, launch, "clock-no-wait");

  // Two ways to synchronize: the thread polls the GPU, or it sleeps until the GPU has finished.
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  add(polling, c_clock_us, launch_and_synchronize, "clock-spinning-wait");
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  add(sleeping, c_clock_us, launch_and_synchronize, "clock-blocking-wait");
  CUDA_CHECK(cudaSetDeviceFlags(cudaDeviceScheduleAuto));
  lesson.show(table);

  lesson.claim({
      .text = "Without synchronization, a host clock measures the launch and not the kernel.",
      .held = table.us(unsynchronized) < known_us / 10,
      .evidence = table.versus(unsynchronized, synchronized),
      .id = "no-sync-times-launch",
  });
  lesson.claim({
      .text = "With synchronization, steady_clock measures the kernel's duration to within 10%.",
      .held = std::abs(table.us(synchronized) / known_us - 1) < 0.1,
      .evidence =
          concat(time_text(table.us(synchronized)), " for a kernel of ", time_text(known_us)),
      .id = "sync-times-kernel",
  });
  lesson.claim({
      .text = "The result of clock() depends on how the CPU waits for the GPU.",
      .held = table.speedup(sleeping, polling) > 5,
      .evidence = table.versus(sleeping, polling),
      .id = "clock-depends-on-wait",
      .unless = if_wall_clock,
  });
}

void run_experiments(Lesson& lesson) {
  if (lesson.gpu_for("timing one kernel with each host clock")) time_a_kernel(lesson);
  time_the_host(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "01-clock-pitfalls",
              .question = "Can I time a kernel with clock()?",
              .repeats = true},
             argc, argv, run_experiments);
}
