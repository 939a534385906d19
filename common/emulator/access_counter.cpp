#include "access_counter.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "launch.hpp"

namespace emulator {
namespace {

constexpr std::uintptr_t sector_bytes = 32, word_bytes = 4, banks = 32;

// Threads run one at a time, so requests are assembled afterward. Between two barriers, the n-th
// execution of one instruction by each thread of a warp belongs to the same request.
class Counter {
 public:
  void note(const void* instruction, const void* address, std::size_t bytes, bool is_store) {
    const bool shared = is_shared(address);
    if (!shared && !is_global(address)) return;
    if (std::exchange(phase_, phase) != phase) add_up();
    if (shared && merges_repeated_loads && is_repeated_load(address, is_store)) return;

    AccessCounts& counts = counts_[instruction];
    Requests* kind = shared ? (is_store ? &counts.shared_stores : &counts.shared_loads)
                            : (is_store ? &counts.global_stores : &counts.global_loads);
    const unsigned thread = thread_rank();
    const std::size_t nth = executions_[{kind, instruction, thread}]++;
    std::set<std::uintptr_t>& touched = requests_[{kind, instruction, thread / warpSize, nth}];
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    const std::uintptr_t unit = shared ? word_bytes : sector_bytes;
    for (std::uintptr_t i = first / unit; i <= (first + bytes - 1) / unit; ++i) touched.insert(i);
  }

  const CountsByInstruction& add_up() {
    for (const auto& [key, touched] : requests_) {
      Requests* kind = std::get<0>(key);
      AccessCounts& counts = counts_[std::get<1>(key)];
      std::array<std::size_t, banks> words{};
      for (const std::uintptr_t word : touched) ++words[word % banks];
      const bool shared = kind == &counts.shared_loads || kind == &counts.shared_stores;
      const std::size_t passes = *std::max_element(words.begin(), words.end());
      if (shared) counts.bank_conflicts += passes - (touched.size() + banks - 1) / banks;
      kind->cost += shared ? passes : touched.size();
      ++kind->count;
    }
    requests_.clear();
    executions_.clear();
    recent_loads_.clear();
    return counts_;
  }

 private:
  bool is_repeated_load(const void* address, bool is_store) {
    constexpr std::size_t registers = 16;  // Enough for the inputs of 8 x 8 results.
    std::deque<const void*>& recent = recent_loads_[thread_rank()];
    if (is_store) {
      recent.clear();
      return false;
    }
    if (std::ranges::find(recent, address) != recent.end()) return true;
    recent.push_back(address);
    if (recent.size() > registers) recent.pop_front();
    return false;
  }

  std::map<unsigned, std::deque<const void*>> recent_loads_;  // For each thread.
  CountsByInstruction counts_;
  std::int64_t phase_ = 0;
  std::map<std::tuple<Requests*, const void*, unsigned>, std::size_t> executions_;
  std::map<std::tuple<Requests*, const void*, unsigned, std::size_t>, std::set<std::uintptr_t>>
      requests_;
};

Counter* counter = nullptr;
const Watcher* watcher = nullptr;

}  // namespace

// This ignores its own accesses, because it may call instrumented templates itself.
void note_access(const void* instruction, const void* address, std::size_t bytes, bool is_store) {
  static bool is_busy = false;
  if (running == nullptr || is_busy || Atomic::is_running || bytes == 0) return;
  is_busy = true;
  if (counter != nullptr) counter->note(instruction, address, bytes, is_store);
  const bool continues = watcher == nullptr || (*watcher)(address, bytes, is_store);
  is_busy = false;
  if (!continues) abandon_block();
}

void watch_accesses(const std::function<void()>& launch, const Watcher& watch) {
  struct Scope {
    ~Scope() { watcher = nullptr; }
  } scope;
  watcher = &watch;
  launch();
}

CountsByInstruction count_by_instruction(const std::function<void()>& launch) {
  struct Scope {
    Counter own;
    Scope() { counter = &own; }
    ~Scope() { counter = nullptr; }
  } scope;
  launch();
  return scope.own.add_up();
}

AccessCounts count_accesses(const std::function<void()>& launch) {
  AccessCounts total;
  for (const auto& [instruction, counts] : count_by_instruction(launch)) total += counts;
  return total;
}

}  // namespace emulator
