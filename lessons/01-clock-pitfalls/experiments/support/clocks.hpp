// The host's clocks, each read in microseconds, and some host work to try them on.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/time.h>
#endif

using Clock = double (*)();

// Wall time that never jumps. This is the one to use.
inline double steady_clock_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

// clock() counts ticks, of which CLOCKS_PER_SEC make a second. On Linux they are ticks of
// processor time, summed over the program's threads. With MSVC they are ticks of wall time.
inline double c_clock_us() { return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

struct NamedClock {
  std::string name;
  Clock read_us;
  std::string counts;
};

#ifdef _WIN32
inline double performance_counter_us() {
  LARGE_INTEGER ticks;
  LARGE_INTEGER per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return 1e6 * static_cast<double>(ticks.QuadPart) / static_cast<double>(per_second.QuadPart);
}

inline const std::vector<NamedClock> host_clocks = {
    {"steady_clock", steady_clock_us, "wall time, monotonic"},
    {"clock()", c_clock_us, "wall time, unlike on Linux"},
    {"QueryPerformanceCounter", performance_counter_us, "wall time, monotonic"}};
#else
inline double time_of_day_us() {
  timeval now{};
  gettimeofday(&now, nullptr);
  return 1e6 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_usec);
}

inline const std::vector<NamedClock> host_clocks = {
    {"steady_clock", steady_clock_us, "wall time, monotonic"},
    {"clock()", c_clock_us, "processor time of all threads"},
    {"gettimeofday", time_of_day_us, "the date: not monotonic"}};
#endif

// `read_us` is the clock on trial: a function that returns its time in microseconds.
template <class Code>
double time_us(Clock read_us, const Code& code) {
  const double start = read_us();
  code();
  return read_us() - start;
}

// The smallest step that the clock is seen to take: its tick, or what a reading costs if more.
inline double smallest_step_us(Clock clock) {
  double smallest = 1e6;
  for (int steps = 0; steps < 20;) {
    const double step = time_us(clock, [] {});
    if (step <= 0) continue;
    smallest = std::min(smallest, step);
    ++steps;
  }
  return smallest;
}

// Shares a fixed amount of arithmetic among `threads` threads, and waits for them all.
inline void compute_on(unsigned threads) {
  constexpr unsigned steps = 40'000'000;
  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (unsigned t = 0; t < threads; ++t) {
    workers.emplace_back([=] {
      unsigned state = t;
      for (unsigned i = 0; i < steps / threads; ++i) state = state * state + i;
      [[maybe_unused]] const volatile unsigned kept = state;  // Or the loop is deleted: lesson 04.
    });
  }
  for (std::thread& worker : workers) worker.join();
}
