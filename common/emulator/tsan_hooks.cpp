// With -fsanitize=thread, the compiler calls a function before each load and store. This file
// defines those functions in place of ThreadSanitizer, and passes each access to the counter.
#include <cstring>

#include "access_counter.hpp"
#include "launch.hpp"

namespace {

void note(const void* instruction, const void* address, std::size_t bytes, bool is_store) {
  if (emulator::running != nullptr && emulator::is_outside_arrays(address, bytes)) {
    emulator::stop(is_store ? "It writes outside an array." : "It reads outside an array.", 1);
  }
  emulator::note_access(instruction, address, bytes, is_store);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compiler's names.
#define NOTE(address, bytes, is_store) note(__builtin_return_address(0), address, bytes, is_store)
#define HOOKS(bytes)                                                      \
  void __tsan_read##bytes(void* at) { NOTE(at, bytes, false); }           \
  void __tsan_write##bytes(void* at) { NOTE(at, bytes, true); }           \
  void __tsan_unaligned_read##bytes(void* at) { NOTE(at, bytes, false); } \
  void __tsan_unaligned_write##bytes(void* at) { NOTE(at, bytes, true); }

extern "C" {
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
void __tsan_read_range(void* at, std::size_t bytes) { NOTE(at, bytes, false); }
void __tsan_write_range(void* at, std::size_t bytes) { NOTE(at, bytes, true); }

// Clang copies a struct, such as a float4, with these.
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  NOTE(from, bytes, false);
  NOTE(to, bytes, true);
  return std::memmove(to, from, bytes);
}
[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, std::size_t bytes);
void* __tsan_memset(void* to, int byte, std::size_t bytes) {
  NOTE(to, bytes, true);
  return std::memset(to, byte, bytes);
}

// Instrumented C++ also calls these. std::shared_ptr and static variables use the atomics, which
// need not be atomic here because there is only one real thread.
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void** /*at*/) {}
void __tsan_vptr_update(void** /*at*/, void* /*value*/) {}
char __tsan_atomic8_load(const char* at, int /*order*/) { return *at; }
int __tsan_atomic32_load(const int* at, int /*order*/) { return *at; }
long long __tsan_atomic64_load(const long long* at, int /*order*/) { return *at; }
int __tsan_atomic32_fetch_add(int* at, int by, int /*order*/) { return (*at += by) - by; }
long long __tsan_atomic64_fetch_add(long long* at, long long by, int /*order*/) {
  return (*at += by) - by;
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
