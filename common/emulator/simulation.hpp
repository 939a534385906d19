// The targets simulate-NN run a lesson's example for a reader who has no GPU. translate.cpp adds
// this header to the example, and rewrites its sizes and its output as uses of the names below.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

namespace emulator {

// `nothing` is for a lesson that shows counts, if the compiler cannot report the accesses.
enum class Shows : std::uint8_t { times, counts, nothing };
bool start_simulation(Shows what);

#if defined(STOPWATCH_SHOWS_TIMES)
inline const bool has_started = start_simulation(Shows::times);
#elif defined(STOPWATCH_COUNTS_ACCESSES)
inline const bool has_started = start_simulation(Shows::counts);
#elif !defined(STOPWATCH_DEFINES_SIMULATION)
inline const bool has_started = start_simulation(Shows::nothing);
#endif

template <class T>
constexpr T at_most(T value, auto limit) {
  return value <= static_cast<T>(limit) ? value : static_cast<T>(limit);
}

// Follows a constant that has a limit, and tells the reader if the limit has changed its value.
#define STOPWATCH_SIZE(name, ...) \
  [[maybe_unused]] const bool name##_is_noted_ = ::emulator::note_size(#name, name, __VA_ARGS__)
bool note_size(const char* name, long long used, long long written);

// snprintf ignores the last 0. It keeps compilers from warning about a format without values.
std::string text_of(const char* format, auto... values) {
  const int length = std::snprintf(nullptr, 0, format, values..., 0);
  std::string text(length > 0 ? length : 0, ' ');
  std::snprintf(text.data(), text.size() + 1, format, values..., 0);
  return text;
}

// These label the simulated times, and remove the figures that only a GPU can measure.
int print_labeled(std::FILE* to, const std::string& text);
int labeled_fprintf(std::FILE* to, const char* format, auto... values) {
  return print_labeled(to, text_of(format, values...));
}
int labeled_printf(auto... arguments) { return labeled_fprintf(stdout, arguments...); }

}  // namespace emulator
