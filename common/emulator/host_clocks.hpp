// translate.cpp redirects each call that reads a host clock, or sleeps, to these functions. They
// use the real clocks, unless the program has called timeline::show_times().
#pragma once

#include <chrono>
#include <ctime>

#include "timeline.hpp"

#ifndef _WIN32
#include <sys/time.h>
#endif

namespace emulator::host {

// A read takes simulated time, so a loop that waits for the clock ends.
std::chrono::nanoseconds read_wall_clock();

// AnyClock::now() becomes now(AnyClock::now()).
template <class Clock, class Duration>
std::chrono::time_point<Clock, Duration> now(std::chrono::time_point<Clock, Duration> real) {
  if (!timeline::shows_times()) return real;
  return decltype(real)(std::chrono::duration_cast<Duration>(read_wall_clock()));
}
auto now(auto not_a_time_point) { return not_a_time_point; }

std::clock_t clock();  // CPU time, as on Linux.

void sleep_for(std::chrono::duration<double, std::nano> length);
template <class Clock, class Duration>
void sleep_until(std::chrono::time_point<Clock, Duration> end) {
  host::sleep_for(end - host::now(Clock::now()));
}

#ifndef _WIN32
int clock_gettime(clockid_t which, timespec* time);
int gettimeofday(timeval* time, void* zone);
int usleep(unsigned us);
#endif

// Comes before a call that is not simulated. It stops the program if the other clocks are.
void require_real_time(const char* function);

}  // namespace emulator::host
