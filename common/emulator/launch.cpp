// Runs a grid one block at a time. Each thread runs until it ends or reaches a barrier. If a
// barrier is missing, one thread gets as far ahead of the others as possible, which shows the bug.
#include "launch.hpp"

#include <cstdlib>
#include <deque>
#include <set>

#include "fiber.hpp"

namespace emulator {
namespace {

const std::function<void()>* thread_code = nullptr;
unsigned threads = 0, started = 0, ended = 0, waiting = 0;  // In this block.
int barrier_id = 0, barrier_line = 0;                       // Where threads wait.
bool backwards = false;  // Alternates by block, so a kernel cannot rely on one thread order.

Fiber launcher;
Fiber* current = &launcher;
std::deque<Fiber> fibers;
std::deque<Fiber*> idle, at_barrier;

uint3 index_in(dim3 box, std::uint64_t i) {
  return {static_cast<unsigned>(i % box.x), static_cast<unsigned>(i / box.x % box.y),
          static_cast<unsigned>(i / box.x / box.y)};
}

[[noreturn]] void diverged(const std::string& how) {
  stop("The __syncthreads() on line " + std::to_string(barrier_line) +
           " is in divergent code: " + how +
           ".\nEvery thread of a block must reach it. Put the condition around the work, not "
           "around the barrier.",
       1);
}

void run_threads();

// Threads that have not started go first, so no thread leaves a barrier before all reach it.
void run_next_fiber() {
  if (started < threads && idle.empty()) idle.push_back(&fibers.emplace_back(run_threads));
  std::deque<Fiber*>& queue = started < threads ? idle : at_barrier;
  Fiber* next = queue.empty() ? &launcher : queue.front();
  if (!queue.empty()) queue.pop_front();
  if (next != current) std::exchange(current, next)->switch_to(*next);
}

void run_threads() {
  for (;;) {
    while (started < threads) {
      threadIdx = index_in(blockDim, backwards ? threads - 1 - started : started);
      ++started;
      (*thread_code)();
      ++ended;
      if (waiting > 0) diverged("other threads ended without reaching it");
    }
    idle.push_front(current);
    run_next_fiber();
  }
}

bool within(dim3 box, dim3 most) {
  return std::min({box.x, box.y, box.z}) > 0 && box.x <= most.x && box.y <= most.y &&
         box.z <= most.z;
}

void run_blocks(const Launch& launch, const std::function<void()>& thread) {
  running = &launch;
  thread_code = &thread;
  gridDim = launch.grid;
  blockDim = launch.block;
  for (std::uint64_t i = 0; i < std::uint64_t{gridDim.x} * gridDim.y * gridDim.z; ++i) {
    blockIdx = index_in(gridDim, i);
    started = ended = 0;
    ++phase;
    backwards = !backwards;
    poison_shared(launch.shared_bytes);
    run_next_fiber();
    gpu_timer_ns += threads * timeline::thread_ns;
  }
  running = nullptr;
}

}  // namespace

void Launch::run(const std::function<void()>& thread) const {
  threads = block.x * block.y * block.z;
  if (!within(grid, {INT32_MAX, 65'535, 65'535}) || !within(block, {1024, 1024, 64}) ||
      threads > 1024 || shared_bytes > sizeof dynamic_shared) {
    last_error = cudaErrorInvalidConfiguration;
    return;
  }
  static std::set<std::string> loaded;
  if (loaded.insert(kernel).second) timeline::compute(timeline::first_launch_ns);
  timeline::compute(timeline::launch_ns);

  gpu_timer_ns = timeline::next_start_ns(stream) + timeline::operation_ns;
  // The variable lets a test show that a program notices kernels that do nothing.
  if (!LimitsOnly::is_on && std::getenv("STOPWATCH_SKIP_KERNELS") == nullptr) {
    run_blocks(*this, thread);
  }
  timeline::occupy_until(stream, gpu_timer_ns);
}

void barrier(int id, int line) {
  if (waiting > 0 && id != barrier_id) diverged("other threads wait at a different one");
  barrier_id = id;
  barrier_line = line;
  if (ended > 0) diverged("other threads ended without reaching it");
  if (++waiting == threads) {
    waiting = 0;
    ++phase;
  }
  const uint3 me = threadIdx;
  at_barrier.push_back(current);
  run_next_fiber();
  threadIdx = me;
}

}  // namespace emulator
