// What a grader observes on the CPU emulator: accesses, grids, and the cause of a wrong result.
#pragma once

#include <set>

#include "access_counter.hpp"
#include "grader.cuh"

namespace testing::observers {

namespace gpu = emulator::model_gpu;
using stopwatch::concat;
using Code = std::function<void()>;

inline Accesses count_accesses(const Code& code) {
  constexpr std::size_t sector_bytes = 32, pass_bytes = 128;
  // A bit for each byte that a warp has written to a sector.
  std::map<std::tuple<std::int64_t, unsigned, std::uintptr_t>, std::uint32_t> written;
  const auto note_store = [&](const void* address, std::size_t bytes, bool is_store) {
    if (!is_store || !emulator::is_global(address)) return true;
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    written[{emulator::phase, emulator::thread_rank() / warpSize, at / sector_bytes}] |=
        ((1U << bytes) - 1) << at % sector_bytes;
    return true;
  };
  emulator::AccessCounts counts;
  emulator::watch_accesses([&] { counts = emulator::count_accesses(code); }, note_store);

  std::size_t partial = 0;
  for (const auto& [sector, bits] : written) partial += bits != UINT32_MAX ? 1 : 0;
  return {.sectors = counts.global_loads.cost + counts.global_stores.cost,
          .requests = counts.global_loads.count + counts.global_stores.count,
          .bank_conflicts = counts.bank_conflicts,
          .stored_sectors = counts.global_stores.cost,
          .partial_sectors = partial,
          .loads = counts.global_loads.count + counts.shared_loads.count,
          .loaded_bytes =
              sector_bytes * counts.global_loads.cost + pass_bytes * counts.shared_loads.cost};
}

// A one-dimensional grid may be larger than the problem. This finds its first block without work.
// Such a block may still store a sum of zero, so it is compared with block 0.
inline std::size_t blocks_with_work(const emulator::Launch& launch, const Code& run) {
  const auto accesses_of = [&](std::size_t block) {
    constexpr int enough = 32;
    int accesses = 0;
    emulator::only_block = block;
    emulator::watch_accesses(run, [&](const void* address, std::size_t, bool) {
      accesses += emulator::is_global(address) ? 1 : 0;
      return accesses < enough;
    });
    return accesses;
  };
  const std::size_t blocks = launch.blocks();
  if (launch.grid.x != blocks) return blocks;
  const int least = (accesses_of(0) + 1) / 2;
  if (accesses_of(blocks - 1) >= least) return blocks;
  std::size_t busy = 0, idle = blocks - 1;
  while (busy + 1 < idle) {
    const std::size_t middle = (busy + idle) / 2;
    (accesses_of(middle) >= least ? busy : idle) = middle;
  }
  return idle;
}

// Runs `code` on the model GPU, and calls `visit` for each kernel. `run` runs one of its blocks
// with work. That makes a problem of a realistic size fast enough for the emulator.
using Visitor =
    std::function<void(const emulator::Launch& launch, std::size_t busy_blocks, const Code& run)>;
inline void visit_kernels(const Code& code, const Visitor& visit) {
  static Visitor visitor;
  struct Scope {
    gpu::Visible all_sms;
    ~Scope() {
      emulator::around_kernel = nullptr;
      emulator::only_block.reset();
    }
  } scope;
  visitor = visit;
  emulator::around_kernel = [](const emulator::Launch& launch, const char*, const Code& run) {
    const std::size_t busy_blocks = blocks_with_work(launch, run);
    // The second block is the typical one, because the first may have extra work.
    emulator::only_block = busy_blocks > 1 ? 1 : 0;
    visitor(launch, busy_blocks, run);
  };
  code();
  stopwatch::finish_launches();
}

inline Estimate estimate(const Code& code) {
  Estimate total;
  visit_kernels(
      code, [&](const emulator::Launch& launch, std::size_t busy_blocks, const Code& run) {
        Accesses one;
        const auto calls = emulator::count_transfers([&] { one = count_accesses(run); });
        const std::size_t blocks = launch.blocks();
        total.threads = std::max(total.threads, blocks * launch.block_size());
        total.global_atomics += blocks * calls.global_atomics;
        total.shared_atomics += busy_blocks * calls.shared_atomics;
        for (const auto count : {&Accesses::sectors, &Accesses::requests, &Accesses::bank_conflicts,
                                 &Accesses::stored_sectors, &Accesses::partial_sectors,
                                 &Accesses::loads, &Accesses::loaded_bytes}) {
          total.*count += busy_blocks * one.*count;
        }
      });
  return total;
}

// How much of the model GPU a kernel uses, and what keeps it from using more.
struct Usage {
  std::size_t sms = gpu::sms, warps = gpu::warps_per_sm;  // The warps on each of those SMs.
  std::string hint{};
  std::size_t accesses = 0;  // Zero if the emulator could not watch any kernel.
};

inline Usage usage_of(const emulator::Launch& launch, std::size_t busy_blocks,
                      std::size_t shared_bytes) {
  const std::size_t sms = std::min(busy_blocks, gpu::sms);
  const std::size_t block_warps = (launch.block_size() + warpSize - 1) / warpSize;
  const std::size_t by_size = std::min(gpu::blocks_per_sm, gpu::warps_per_sm / block_warps);
  const std::size_t by_shared = gpu::shared_per_sm / std::max<std::size_t>(shared_bytes, 1);
  const std::size_t fit = std::min(by_size, by_shared);

  std::string cause = concat("An SM holds at most ", gpu::blocks_per_sm, " blocks and ",
                             gpu::warps_per_sm, " warps. Which block size fills it?");
  if (busy_blocks < fit * gpu::sms) {
    cause = concat("This grid does not fill a GPU with ", gpu::sms, " SMs. Each SM has room for ",
                   fit, " of these blocks, so the GPU has room for ", fit * gpu::sms,
                   ". Divide the work among more blocks.");
  } else if (by_shared < by_size) {
    cause = concat("Each block reserves ", stopwatch::bytes_text(shared_bytes), " of the ",
                   stopwatch::bytes_text(gpu::shared_per_sm),
                   " of shared memory in an SM. Reserve less, or use larger blocks.");
  }
  const std::string idle = busy_blocks < launch.blocks()
                               ? concat(", with work for only ", busy_blocks, " of its blocks")
                               : "";
  return {sms, std::min(busy_blocks * block_warps / sms, fit * block_warps),
          concat("Your launch is ", launch.kernel, "<<<", launch.blocks(), ", ",
                 launch.block_size(), ">>>", idle, ". ", cause)};
}

// The usage of the kernel that uses the least. A kernel that accesses little memory does not
// count, because it is short even with one block.
inline Usage lowest_usage(const Code& code, bool counts_shared_memory) {
  constexpr std::size_t little_bytes = 256 << 10;
  Usage lowest;
  std::size_t accesses = 0;
  visit_kernels(
      code, [&](const emulator::Launch& launch, std::size_t busy_blocks, const Code& run) {
        std::size_t accessed = 0;
        std::set<std::pair<const volatile void*, std::size_t>> variables;
        emulator::watch_accesses(run, [&](const void* address, std::size_t bytes, bool) {
          ++accesses;
          if (emulator::is_global(address)) accessed += bytes;
          auto variable = emulator::shared_variables().upper_bound(address);
          if (variable != emulator::shared_variables().begin()) {
            const auto [start, size] = *--variable;
            if (address < static_cast<const volatile char*>(start) + size)
              variables.emplace(*variable);
          }
          return accessed <= little_bytes;
        });
        if (accessed * busy_blocks <= little_bytes) return;

        std::size_t shared_bytes = launch.shared_bytes;
        for (const auto& [start, size] : variables) shared_bytes += size;
        const Usage usage = usage_of(launch, busy_blocks, counts_shared_memory ? shared_bytes : 0);
        if (usage.sms * usage.warps < lowest.sms * lowest.warps) lowest = usage;
      });
  lowest.accesses = accesses;
  return lowest;
}

// Runs code that gives a wrong result, and returns a hint if the emulator sees a cause.
inline std::string cause_of_error(const Code& code) {
  struct Use {
    unsigned thread;
    std::size_t warp_functions;
    bool is_store;
  };
  std::map<const void*, std::vector<Use>> uses;  // Each element's last store, and the later loads.
  std::int64_t phase = 0;
  std::string race;
  const auto find_race = [&](const void* address, std::size_t, bool is_store) {
    if (!race.empty() || !emulator::is_shared(address)) return true;
    if (std::exchange(phase, emulator::phase) != emulator::phase) uses.clear();
    const unsigned thread = emulator::thread_rank(), warp = thread / warpSize;
    const Use now{thread, emulator::clues.warp_functions[warp], is_store};
    for (const Use& earlier : uses[address]) {
      if (!is_store && !earlier.is_store) break;
      if (earlier.thread == thread) continue;
      const bool same_warp = earlier.thread / warpSize == warp;
      if (same_warp && earlier.warp_functions != now.warp_functions) continue;
      race = concat(
          "Threads ", earlier.thread, " and ", thread,
          " use the same element of shared memory, and one of them writes it, with no "
          "synchronization in between. Add a __syncthreads()",
          same_warp
              ? ", or a __syncwarp() if each warp has its own elements. The "
                "threads of a warp need not run in step, and `volatile` does not synchronize them."
              : ".");
    }
    if (is_store) uses[address].clear();
    uses[address].push_back(now);
    return true;
  };
  emulator::clues = {};
  emulator::count_transfers([&] { emulator::watch_accesses(code, find_race); });

  if (emulator::clues.added_to_poison) {
    return "An atomic operation used memory that nothing had written. Set it to zero first.";
  }
  if (!emulator::clues.shuffled_poison) return race;
  return "A shuffle read from a thread that had returned or is not in its mask. A thread that has "
         "no element must still take part in each shuffle, so do not let it return early.";
}

}  // namespace testing::observers
