// With -fsanitize=thread, the compiler calls a function before each load and store. This file
// defines those functions in place of ThreadSanitizer.
#include "access_counter.hpp"

#include <array>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "launch.hpp"

namespace emulator {
namespace {

constexpr std::uintptr_t sector_bytes = 32, word_bytes = 4, banks = 32;

// Threads run one at a time, so a request is put together afterward. Between two barriers, the
// n-th times that the threads of a warp run one instruction are one request.
class Counter {
 public:
  void note(const void* instruction, const void* address, std::size_t bytes, bool is_store) {
    const bool shared = is_shared(address);
    if (!shared && !is_global(address)) return;
    if (std::exchange(phase_, phase) != phase) add_up();

    Requests* kind = shared ? (is_store ? &counts_.shared_stores : &counts_.shared_loads)
                            : (is_store ? &counts_.global_stores : &counts_.global_loads);
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const std::size_t turn = turns_[{kind, instruction, thread}]++;
    std::set<std::uintptr_t>& touched = requests_[{kind, instruction, thread / warpSize, turn}];
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    const std::uintptr_t unit = shared ? word_bytes : sector_bytes;
    for (std::uintptr_t i = first / unit; i <= (first + bytes - 1) / unit; ++i) touched.insert(i);
  }

  AccessCounts add_up() {
    for (const auto& [key, touched] : requests_) {
      Requests* kind = std::get<0>(key);
      std::array<std::size_t, banks> words{};
      for (const std::uintptr_t word : touched) ++words[word % banks];
      const bool shared = kind == &counts_.shared_loads || kind == &counts_.shared_stores;
      kind->cost += shared ? *std::max_element(words.begin(), words.end()) : touched.size();
      ++kind->count;
    }
    requests_.clear();
    turns_.clear();
    return counts_;
  }

 private:
  AccessCounts counts_;
  std::int64_t phase_ = 0;
  std::map<std::tuple<Requests*, const void*, unsigned>, std::size_t> turns_;
  std::map<std::tuple<Requests*, const void*, unsigned, std::size_t>, std::set<std::uintptr_t>>
      requests_;
};

Counter* counter = nullptr;

// The counter is off while it works, because it may call instrumented templates itself.
void note(const void* instruction, const void* address, std::size_t bytes, bool is_store) {
  if (counter == nullptr || running == nullptr || bytes == 0) return;
  Counter* const active = counter;
  counter = nullptr;
  active->note(instruction, address, bytes, is_store);
  counter = active;
}

}  // namespace

AccessCounts count_accesses(const std::function<void()>& launch) {
  struct Scope {
    Counter own;
    Scope() { counter = &own; }
    ~Scope() { counter = nullptr; }
  } scope;
  launch();
  return scope.own.add_up();
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compiler's names.
#define NOTE(address, bytes, is_store) \
  emulator::note(__builtin_return_address(0), address, bytes, is_store)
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

// The rest of what instrumented C++ calls. The atomics are those of std::shared_ptr and of static
// variables, and there is only one real thread.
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
