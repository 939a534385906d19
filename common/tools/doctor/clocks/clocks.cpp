// The clock functions that a program calls under the doctor, through LD_PRELOAD. Each returns the
// real time, and notes the read if it came from the user's own code.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <ctime>

#include "places.hpp"

namespace doctor {
namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;

// Another library's constructor can read a clock before start() has run.
int system_call(clockid_t clock, timespec* time) {
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}
int (*real_clock_gettime)(clockid_t, timespec*) = system_call;
void (*finish_trace)() = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local std::uint32_t thread_id = 0;

[[gnu::constructor]] void start() {
  real_clock_gettime = reinterpret_cast<decltype(&system_call)>(dlsym(RTLD_NEXT, "clock_gettime"));
  pthread_atfork(nullptr, nullptr, [] { thread_id = 0; });
}

std::int64_t in_ns(const timespec& time) { return time.tv_sec * ns_per_second + time.tv_nsec; }

ClockReads reads;
std::atomic<std::size_t> read_count = 0;

// The tracer takes the reads at every CUDA call. Between two calls, only the first and the last
// read at each place can start or stop a time of GPU work. So polling a clock takes no memory.
void add(const ClockRead& read) {
  const Lock lock;
  const auto is_same = [&](const ClockRead& other) {
    return other.place == read.place && other.thread == read.thread;
  };
  ClockRead* const end = reads.data() + read_count;
  ClockRead* replaced = std::find_if(reads.data(), end, is_same);
  if (replaced != end) replaced = std::find_if(replaced + 1, end, is_same);
  if (replaced == end && read_count == reads.size()) replaced = &reads[reads.size() / 2];
  if (replaced == end) {
    ++read_count;
  } else {
    std::copy(replaced + 1, end, replaced);
  }
  reads[read_count - 1] = read;
}

int read_clock(const void* caller, clockid_t clock, timespec* time) {
  const Busy busy;
  const Owner owner = busy.was_busy ? Owner::library : owner_of(caller);
  if (owner != Owner::user && owner != Owner::python) return real_clock_gettime(clock, time);

  const int old_errno = errno;
  const bool is_cpu_time = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  const bool is_monotonic = clock != CLOCK_REALTIME && !is_cpu_time;
  const Place place = owner == Owner::user ? native_place() : python_clock_place(is_monotonic);
  errno = old_errno;
  const int status = real_clock_gettime(clock, time);
  if (status != 0 || place == 0) return status;
  add({clock == CLOCK_MONOTONIC ? in_ns(*time) : now_ns(), is_cpu_time ? in_ns(*time) : -1, place,
       this_thread()});
  return 0;
}

std::int64_t read_ns(const void* caller, clockid_t clock) {
  timespec time{};
  read_clock(caller, clock, &time);
  return in_ns(time);
}

}  // namespace

std::int64_t now_ns() {
  timespec time{};
  real_clock_gettime(CLOCK_MONOTONIC, &time);
  return in_ns(time);
}

std::uint32_t this_thread() {
  if (thread_id == 0) thread_id = gettid();
  return thread_id;
}

std::span<ClockRead> take_clock_reads(ClockReads& storage) {
  if (read_count == 0) return {};
  const Busy busy;
  const Lock lock;
  const std::span<ClockRead> taken(storage.data(), read_count);
  std::copy_n(reads.data(), taken.size(), storage.data());
  read_count = 0;
  return taken;
}

Cost::~Cost() { add({start_ns, now_ns() - start_ns, 0, this_thread()}); }

void before_quick_exit(void (*finish)()) { finish_trace = finish; }

}  // namespace doctor

// In the C library these functions do not call each other, so each needs its own definition. Those
// of libstdc++ and OpenMP do call clock_gettime, but then the caller would be that library.
#define CALLER __builtin_return_address(0)
#pragma GCC visibility push(default)
extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  return doctor::read_clock(CALLER, clock, time);
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && doctor::read_clock(CALLER, CLOCK_REALTIME, time) == 0 ? base : 0;
}

int get_time_of_day(timeval* time, void* zone) asm("gettimeofday");  // `time` may be null.
int get_time_of_day(timeval* time, void* zone) {
  if (zone != nullptr) syscall(SYS_gettimeofday, nullptr, zone);
  const std::int64_t us = doctor::read_ns(CALLER, CLOCK_REALTIME) / 1000;
  if (time != nullptr) *time = {us / 1'000'000, us % 1'000'000};
  return 0;
}

clock_t clock() noexcept {
  return doctor::read_ns(CALLER, CLOCK_PROCESS_CPUTIME_ID) / (1'000'000'000 / CLOCKS_PER_SEC);
}

double omp_get_wtime() {
  return static_cast<double>(doctor::read_ns(CALLER, CLOCK_MONOTONIC)) / 1e9;
}

std::int64_t steady_clock_now() asm("_ZNSt6chrono3_V212steady_clock3nowEv");
std::int64_t steady_clock_now() { return doctor::read_ns(CALLER, CLOCK_MONOTONIC); }

std::int64_t system_clock_now() asm("_ZNSt6chrono3_V212system_clock3nowEv");
std::int64_t system_clock_now() { return doctor::read_ns(CALLER, CLOCK_REALTIME); }

void _exit(int code) {  // NOLINT(bugprone-reserved-identifier)
  if (doctor::finish_trace != nullptr) doctor::finish_trace();
  _Exit(code);
}
}
#pragma GCC visibility pop
