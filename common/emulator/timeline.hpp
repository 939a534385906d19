// The emulator's simulated time. A kernel or a copy really runs at once, inside the call that
// queues it. The timeline records when it would start and end on a GPU, and what the host's clock
// would show. Nothing here reads a real clock, so every run gives the same times.
// docs/exercises.md lists what this models and what it does not.
#pragma once

#include <cstdint>

struct CUstream_st {
  bool is_blocking = true;             // A blocking stream synchronizes with the default stream.
  std::int64_t end_ns = 0;             // When the last work in the stream ends.
  struct CUgraph_st* graph = nullptr;  // The graph that is being captured from the stream.
};

namespace emulator::timeline {

// These costs are invented. The graders use these values, and simulation.cpp changes some of them.
constexpr std::int64_t call_ns = 1'000;         // Host time for a CUDA call or a clock read.
constexpr std::int64_t launch_ns = 5'000;       // Host time for a launch.
inline std::int64_t first_launch_ns = 200'000;  // Extra host time to load a kernel.
inline std::int64_t operation_ns = 5'000;       // The minimum GPU time of a kernel or a copy.
inline std::int64_t thread_ns = 100;            // Extra GPU time per thread of a kernel.
constexpr std::int64_t copy_bytes_per_ns = 10;  // For a transfer with pinned memory.
inline std::int64_t pageable_bytes_per_ns = 10, device_bytes_per_ns = 10;

// The timeline always decides whether queued work is complete. Its times stay hidden until a
// program calls show_times(): before that, events report NaN and the host's clocks are the real
// ones. Only graders, tests and simulate-NN call it, and they label those times as simulated.
void show_times();
bool shows_times();

// The host.
std::int64_t wall_ns();
std::int64_t cpu_ns();
void compute(std::int64_t ns);
void sleep(std::int64_t ns);       // Uses no CPU time.
void wait_until(std::int64_t ns);  // Uses CPU time, because CUDA spins while it synchronizes.

// The GPU. A null pointer is the default stream.
std::int64_t next_start_ns(const CUstream_st* stream);
void occupy_until(CUstream_st* stream, std::int64_t ns);
std::int64_t stream_end_ns(const CUstream_st* stream);
std::int64_t device_end_ns();

// On Windows, queued work may reach the GPU only at the next query or synchronization. The times
// above ignore that, but tests can ask for the longest such wait since they last asked.
void send_batch();
std::int64_t take_longest_batch_ns();

}  // namespace emulator::timeline
