// Counts the memory traffic of unchanged CUDA code: the sectors and bank conflicts of its kernels,
// its transfers between host and device, its launches and its atomic operations.
#pragma once

#include <cstddef>
#include <functional>
#include <map>

namespace emulator {

// A request is one load or store instruction of one warp.
struct Requests {
  std::size_t count = 0;
  std::size_t cost = 0;  // The total for all requests.
  [[nodiscard]] double mean() const {
    return static_cast<double>(cost) / static_cast<double>(count);
  }
};

struct AccessCounts {
  // The cost of a request is the number of 32-byte sectors that it touches.
  Requests global_loads, global_stores;
  // The cost of a request is the largest number of words that it needs from one bank. Without a
  // bank conflict that is 1, or 4 for a float4.
  Requests shared_loads, shared_stores;
  // The part of the shared memory cost that a conflict-free layout would avoid.
  std::size_t bank_conflicts = 0;

  void operator+=(const AccessCounts& more) {
    for (const auto kind : {&AccessCounts::global_loads, &AccessCounts::global_stores,
                            &AccessCounts::shared_loads, &AccessCounts::shared_stores}) {
      (this->*kind).count += (more.*kind).count;
      (this->*kind).cost += (more.*kind).cost;
    }
    bank_conflicts += more.bank_conflicts;
  }
};

// If this is set, a thread's load from shared memory is not counted if it repeats one of its last
// few loads, because nvcc keeps that value in a register.
inline bool merges_repeated_loads = false;

// Counts the accesses of every kernel that `launch` launches. The kernels' file must be
// instrumented (see cmake/Emulator.cmake). Otherwise every count is zero.
AccessCounts count_accesses(const std::function<void()>& launch);

// The same, separately for each load or store instruction. The key is the address that follows it.
using CountsByInstruction = std::map<const void*, AccessCounts>;
CountsByInstruction count_by_instruction(const std::function<void()>& launch);

// Calls `watch` before each load and store of those kernels. If it returns false, the block ends.
using Watcher = std::function<bool(const void* address, std::size_t bytes, bool is_store)>;
void watch_accesses(const std::function<void()>& launch, const Watcher& watch);

// The instrumentation calls this function before each load and store.
void note_access(const void* instruction, const void* address, std::size_t bytes, bool is_store);
#ifdef _MSC_VER  // The `instruction` of a function that stands for one.
#define STOPWATCH_CALLER ""
#else
#define STOPWATCH_CALLER __builtin_return_address(0)
#endif

struct TransferCounts {
  std::size_t transfers = 0, bytes = 0;  // Between host and device, in both directions.
  std::size_t synchronizations = 0;      // Calls that block the host until the GPU has caught up.
  std::size_t launches = 0;              // Host calls that launch a kernel or a graph.
  std::size_t global_atomics = 0, shared_atomics = 0;
};
inline TransferCounts transfer_counts;  // The runtime calls add to these counts.

inline TransferCounts count_transfers(const std::function<void()>& code) {
  transfer_counts = {};
  code();
  return transfer_counts;
}

}  // namespace emulator
