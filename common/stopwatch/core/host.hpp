// The host's side: its wall clock, and its memory.
#pragma once

#include <cstdint>

namespace stopwatch {

// Microseconds on the clock that lesson 01 settles on. Only differences mean anything.
double now_us();

template <class Code>
double wall_us(const Code& code) {
  const double start = now_us();
  code();
  return now_us() - start;
}

// Keeps this core busy, as real work would.
inline void keep_busy(double us) {
  for (const double end = now_us() + us; now_us() < end;) {
  }
}

// Throws if the host cannot provide so many bytes.
void require_host_memory(std::uint64_t bytes);

}  // namespace stopwatch
