// Finds out where in the user's code the program is, and gives each such place a number.
#pragma once

#include <optional>

#include "clocks.hpp"

namespace doctor {

// While this exists, the thread's clock reads are not recorded. A signal handler can read one too.
struct Busy {
  Busy() { is_busy = true; }
  Busy(const Busy&) = delete;
  ~Busy() { is_busy = was_busy; }
  bool was_busy = is_busy;
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_busy = false;
};

// ---- clocks.cpp ----

// Finding a new place takes some microseconds. While this exists, the trace counts them as tracing.
struct Cost {
  Cost() = default;
  Cost(const Cost&) = delete;
  ~Cost();
  std::int64_t start_ns = now_ns();
};

// ---- table.cpp ----

// Holds the library's one mutex.
struct Lock {
  Lock();
  Lock(const Lock&) = delete;
  ~Lock();
};

inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

// A hash table. It does nothing when it is full.
std::optional<std::uint32_t> remembered(std::uint64_t key);
void remember(std::uint64_t key, std::uint32_t value);

enum class Purpose : std::uint8_t { clock, call };

// The line that describes a place: its purpose, its language, a library, and then the user's
// frames.
class PlaceLine {
 public:
  // `library` is the one that the user's code called, and that then read the clock or called CUDA.
  PlaceLine(Purpose purpose, const char* language, const char* library);
  void add_frame(std::uint64_t address_or_line, const char* function, const char* file);
  [[nodiscard]] Place add() const;     // Gives the line a new number.
  [[nodiscard]] Place number() const;  // Equal lines have the same number.

 private:
  void add_field(const char* text);
  std::array<char, 4096> text_{};
  std::size_t size_ = 0;
};

// ---- native.cpp ----

enum class Owner : std::uint8_t { user, python, cuda, library };
Owner owner_of(const void* code);

// The place of a read by the user's C++ code.
Place native_place();

// True if one of the last few functions on the call stack is in `functions`.
bool is_called_by(std::span<void* const> functions);

// ---- python.cpp ----

const void* python_interpreter();  // An address in its code, or null in another program.

// The place of a read by the interpreter. It is 0 unless the user's Python code asked for the time.
Place python_clock_place(bool is_monotonic);

void locate_python_call(std::uint32_t call, void (*report)(std::uint32_t call, Place));

}  // namespace doctor
