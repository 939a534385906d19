// A grader needs both the counts and AddressSanitizer, which cannot be combined with the hooks of
// -fsanitize=thread. So the compiler is told to call AddressSanitizer before each load and store,
// and the linker's --wrap option sends those calls through this file.
#include <algorithm>

#include "access_counter.hpp"

namespace {

constexpr std::size_t widest_access = 16;

// A GPU moves a larger struct in several instructions.
void note_in_pieces(const void* instruction, const void* at, std::size_t bytes, std::size_t piece,
                    bool is_store) {
  for (std::size_t done = 0; done < bytes; done += piece) {
    emulator::note_access(instruction, static_cast<const char*>(at) + done,
                          std::min(piece, bytes - done), is_store);
  }
}

// GCC reports a small access this way only if its type is not aligned to its size. nvcc cannot
// vectorize such an access, so it is counted byte by byte.
void note_irregular(const void* instruction, const void* at, std::size_t bytes, bool is_store) {
  note_in_pieces(instruction, at, bytes, bytes > widest_access ? widest_access : 1, is_store);
}

}  // namespace

// Each hook ends with a tail call, so AddressSanitizer's report names the kernel's line.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names.
#define HOOK(name, bytes, is_store)                                          \
  void __real___asan_##name##bytes(void* at);                                \
  void __wrap___asan_##name##bytes(void* at) {                               \
    emulator::note_access(__builtin_return_address(0), at, bytes, is_store); \
    __real___asan_##name##bytes(at);                                         \
  }
#define HOOKS(name, is_store)                                         \
  HOOK(name, 1, is_store)                                             \
  HOOK(name, 2, is_store)                                             \
  HOOK(name, 4, is_store)                                             \
  HOOK(name, 8, is_store)                                             \
  HOOK(name, 16, is_store)                                            \
  void __real___asan_##name##N(void* at, std::size_t bytes);          \
  void __wrap___asan_##name##N(void* at, std::size_t bytes) {         \
    note_irregular(__builtin_return_address(0), at, bytes, is_store); \
    __real___asan_##name##N(at, bytes);                               \
  }

extern "C" {
HOOKS(load, false)
HOOKS(store, true)

#ifdef __clang__  // Clang copies a struct, such as a float4, with this function.
void* __real___asan_memcpy(void* to, const void* from, std::size_t bytes);
void* __wrap___asan_memcpy(void* to, const void* from, std::size_t bytes) {
  note_in_pieces(__builtin_return_address(0), from, bytes, widest_access, false);
  note_in_pieces(__builtin_return_address(0), to, bytes, widest_access, true);
  return __real___asan_memcpy(to, from, bytes);
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
