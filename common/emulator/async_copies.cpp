#include <deque>
#include <vector>

#include "access_counter.hpp"
#include "cuda_pipeline.h"
#include "launch.hpp"

namespace emulator {
namespace {

struct AsyncCopy {
  void* to;
  const void* from;
  std::size_t bytes, group;
};

struct CopiesOfThread {
  std::deque<AsyncCopy> in_flight;
  std::size_t groups = 0;  // How many it has committed.
};
std::vector<CopiesOfThread> async_copies;

CopiesOfThread& my_copies() {
  if (async_copies.size() <= thread_rank()) async_copies.resize(thread_rank() + 1);
  return async_copies[thread_rank()];
}

}  // namespace

void forget_async_copies() { async_copies.clear(); }

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier)
void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes) {
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes !=
      0) {
    emulator::stop("Both addresses of an asynchronous copy must be multiples of its size.", 1);
  }
  emulator::note_access(STOPWATCH_CALLER, from, bytes, false);
  emulator::note_access(STOPWATCH_CALLER, to, bytes, true);
  std::memset(to, 0xFF, bytes);
  emulator::CopiesOfThread& mine = emulator::my_copies();
  mine.in_flight.push_back({to, from, bytes, mine.groups});
}

void __pipeline_commit() { ++emulator::my_copies().groups; }

void __pipeline_wait_prior(std::size_t newest_groups) {
  auto& [in_flight, groups] = emulator::my_copies();
  while (!in_flight.empty() && in_flight.front().group + newest_groups < groups) {
    std::memmove(in_flight.front().to, in_flight.front().from, in_flight.front().bytes);
    in_flight.pop_front();
  }
}
// NOLINTEND(bugprone-reserved-identifier)
