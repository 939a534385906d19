#include "host_clocks.hpp"

#include <thread>

#include "launch.hpp"

namespace emulator::host {
namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;

std::int64_t read_cpu_clock_ns() {
  timeline::compute(timeline::call_ns);
  return timeline::cpu_ns();
}

}  // namespace

std::chrono::nanoseconds read_wall_clock() {
  timeline::compute(timeline::call_ns);
  return std::chrono::nanoseconds(timeline::wall_ns());
}

std::clock_t clock() {
  if (!timeline::shows_times()) return std::clock();
  return static_cast<std::clock_t>(read_cpu_clock_ns() / (ns_per_second / CLOCKS_PER_SEC));
}

void sleep_for(std::chrono::duration<double, std::nano> length) {
  if (!timeline::shows_times()) return std::this_thread::sleep_for(length);
  timeline::sleep(static_cast<std::int64_t>(length.count()));
}

#ifndef _WIN32
int clock_gettime(clockid_t which, timespec* time) {
  if (!timeline::shows_times()) return ::clock_gettime(which, time);
  const bool is_cpu_time = which == CLOCK_PROCESS_CPUTIME_ID || which == CLOCK_THREAD_CPUTIME_ID;
  const std::int64_t ns = is_cpu_time ? read_cpu_clock_ns() : read_wall_clock().count();
  time->tv_sec = ns / ns_per_second;
  time->tv_nsec = ns % ns_per_second;
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) {
  timespec exact{};
  const int status = host::clock_gettime(CLOCK_REALTIME, &exact);
  time->tv_sec = exact.tv_sec;
  time->tv_usec = exact.tv_nsec / 1000;
  return status;
}

int usleep(unsigned us) {
  host::sleep_for(std::chrono::microseconds(us));
  return 0;
}
#endif

void require_real_time(const char* function) {
  if (timeline::shows_times()) cannot_run(std::string(function) + "() with its simulated clock");
}

}  // namespace emulator::host
