// What the preloaded library, libdoctor-clocks.so, gives to the tracer.
//
// That library is loaded into every process, before the program's own libraries, and a clock can be
// read inside malloc. So it needs no other C++ library, and it never allocates memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#pragma GCC visibility push(default)
namespace doctor {

// A call stack in the user's code. Places are numbered from 1, and 0 means that there is none.
using Place = std::uint32_t;

// With place 0, it is a time in which this library looked for a place, and `cpu_ns` is its length.
struct ClockRead {
  std::int64_t ns;
  std::int64_t cpu_ns;  // What a clock that counts CPU time returned. It is -1 for other clocks.
  Place place;
  std::uint32_t thread;
};
using ClockReads = std::array<ClockRead, 256>;

std::int64_t now_ns();  // Every time in a trace is from this clock.
std::uint32_t this_thread();

// Moves the reads since the previous call into `storage`.
std::span<ClockRead> take_clock_reads(ClockReads& storage);

// One line for each place so far. Tabs separate its fields: `clock` or `call`, the language, the
// library, and three fields for each frame.
std::string_view place_lines();

// Passes the places of the running CUDA call to `report`, now or soon after the call has returned.
void locate_call(std::uint32_t call, void (*report)(std::uint32_t call, Place));

// _exit runs no atexit function, and the workers of Python's multiprocessing end with it.
void before_quick_exit(void (*finish)());

}  // namespace doctor
#pragma GCC visibility pop
