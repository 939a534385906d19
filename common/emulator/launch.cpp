// Runs a grid one block at a time. Each thread runs until it ends, or reaches a barrier or a warp
// function. If a barrier is missing, one thread gets as far ahead of the others as possible, which
// shows the bug.
#include "launch.hpp"

#include <array>
#include <cstdlib>
#include <deque>
#include <set>

#include "access_counter.hpp"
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
std::deque<Fiber*> idle, at_barrier, ready;

// A thread's part in a warp function.
struct Lane {
  Fiber* waiting = nullptr;
  unsigned mask = 0, source = 0;
  std::uint64_t sent = 0, received = 0;
  bool has_ended = false;
};
std::array<Lane, 1024> lanes;
unsigned in_warp_function = 0;

// Completes a warp function of this thread's warp, if each thread in `mask` waits there or has
// ended.
void release_lanes(unsigned mask) {
  const unsigned first = thread_rank() - lane_id(), count = std::min(threads - first, 32U);
  unsigned arrived = 0;
  for (unsigned k = 0; k < count; ++k) {
    const Lane& lane = lanes[first + k];
    if ((mask >> k & 1) == 0 || lane.has_ended) continue;
    if (lane.waiting == nullptr || lane.mask != mask) return;
    arrived |= 1U << k;
  }
  for (unsigned k = 0; k < count; ++k) {
    if ((arrived >> k & 1) == 0) continue;
    Lane& lane = lanes[first + k];
    // On a GPU, the value from a thread that does not take part is undefined. Here it is poison.
    const bool has_source = (arrived >> lane.source & 1) != 0;
    lane.received = has_source ? lanes[first + lane.source].sent : UINT64_MAX;
    clues.shuffled_poison |= !has_source;
    ready.push_front(std::exchange(lane.waiting, nullptr));
    --in_warp_function;
  }
  ++clues.warp_functions[first / warpSize];
}

void end_lane() {
  lanes[thread_rank()].has_ended = true;
  const unsigned first = thread_rank() - lane_id();
  for (unsigned k = first; in_warp_function > 0 && k < first + warpSize; ++k) {
    if (lanes[k].waiting != nullptr) release_lanes(lanes[k].mask);
  }
}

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

void run_next_fiber() {
  const bool starts_a_thread = ready.empty() && started < threads;
  if (starts_a_thread && idle.empty()) idle.push_back(&fibers.emplace_back(run_threads));
  std::deque<Fiber*>& queue = starts_a_thread ? idle : ready;
  if (queue.empty() && ended < threads) {
    stop(
        "A warp function, such as __shfl_down_sync, is in divergent code.\nEvery thread in its "
        "mask must reach it. Put the condition around the work, not around the warp function.",
        1);
  }
  Fiber* next = queue.empty() ? &launcher : queue.front();
  if (!queue.empty()) queue.pop_front();
  if (next != current) std::exchange(current, next)->switch_to(*next);
}

// Lets other threads run, until this one is next in `ready`.
void pause_thread() {
  const uint3 me = threadIdx;
  run_next_fiber();
  threadIdx = me;
}

void run_threads() {
  for (;;) {
    while (started < threads && ready.empty()) {
      threadIdx = index_in(blockDim, backwards ? threads - 1 - started : started);
      ++started;
      (*thread_code)();
      ++ended;
      end_lane();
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
  threads = blockDim.x * blockDim.y * blockDim.z;
  const std::uint64_t end = only_block ? *only_block + 1 : launch.blocks();
  for (std::uint64_t i = only_block.value_or(0); i < end; ++i) {
    blockIdx = index_in(gridDim, i);
    started = ended = 0;
    std::fill_n(lanes.begin(), threads, Lane{});
    ++phase;
    backwards = !backwards;
    poison_shared(launch.shared_bytes);
    forget_async_copies();
    run_next_fiber();
    if (ended < threads) fibers.clear();  // The block was abandoned.
    gpu_timer_ns += threads * timeline::thread_ns;
  }
  running = nullptr;
}

}  // namespace

void Launch::run(const std::function<void()>& thread) const {
  if (!within(grid, {INT32_MAX, 65'535, 65'535}) || !within(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024 || shared_bytes > allowed_shared_bytes) {
    last_error = cudaErrorInvalidConfiguration;
    return;
  }
  static std::set<std::string> loaded;
  if (loaded.insert(kernel).second) timeline::compute(timeline::first_launch_ns);
  timeline::compute(timeline::launch_ns);
  ++transfer_counts.launches;

  submit(stream, [launch = *this, thread](cudaStream_t on) {
    gpu_timer_ns = timeline::next_start_ns(on) + timeline::operation_ns;
    // The variable lets a test show that a program notices kernels that do nothing.
    if (!LimitsOnly::is_on && std::getenv("STOPWATCH_SKIP_KERNELS") == nullptr) {
      const auto run = [&] { run_blocks(launch, thread); };
      around_kernel != nullptr ? around_kernel(launch, thread.target_type().name(), run) : run();
    }
    timeline::occupy_until(on, gpu_timer_ns);
  });
}

void barrier(int id, int line) {
  if (waiting > 0 && id != barrier_id) diverged("other threads wait at a different one");
  barrier_id = id;
  barrier_line = line;
  if (ended > 0) diverged("other threads ended without reaching it");
  at_barrier.push_back(current);
  if (++waiting == threads) {
    waiting = 0;
    ++phase;
    ready.swap(at_barrier);
  }
  pause_thread();
}

std::uint64_t exchange_in_warp(unsigned mask, std::uint64_t value, unsigned source) {
  if ((mask >> lane_id() & 1) == 0) stop("This thread is not in the mask of its warp function.", 1);
  Lane& mine = lanes[thread_rank()];
  mine = {.waiting = current, .mask = mask, .source = source, .sent = value};
  ++in_warp_function;
  release_lanes(mask);
  pause_thread();
  return mine.received;
}

void abandon_block() {
  for (std::deque<Fiber*>* queue : {&idle, &at_barrier, &ready}) queue->clear();
  waiting = in_warp_function = 0;
  std::exchange(current, &launcher)->switch_to(launcher);
}

std::map<const volatile void*, std::size_t>& shared_variables() {
  static std::map<const volatile void*, std::size_t> sizes;
  return sizes;
}

bool declare_variable(const volatile void* variable, std::size_t bytes) {
  shared_variables()[variable] = bytes;
  return declare_shared(variable, bytes);
}

Atomic::Atomic(const void* address) {
  is_running = true;
  if (is_shared(address)) ++transfer_counts.shared_atomics;
  if (is_global(address) && ++transfer_counts.global_atomics == 1) {
    clues.added_to_poison = std::memcmp(address, "\xFF\xFF\xFF\xFF", 4) == 0;
  }
}

}  // namespace emulator
