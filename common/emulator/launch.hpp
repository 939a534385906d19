// translate.cpp rewrites launches, shared memory and inline PTX as uses of this header.
#pragma once

#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "api.hpp"
#include "language.hpp"
#include "timeline.hpp"

#ifdef STOPWATCH_GRADER
#include "model_gpu.hpp"
#endif

#define STOPWATCH_TEXT(...) #__VA_ARGS__

// kernel<<<...>>>(arguments) becomes STOPWATCH_LAUNCH((kernel), ...)(arguments).
#define STOPWATCH_LAUNCH(kernel, ...)                                                         \
  [&, launch_ = ::emulator::Launch(STOPWATCH_TEXT kernel, __VA_ARGS__)](auto... arguments_) { \
    launch_.run([=] { kernel(arguments_...); });                                              \
  }

// The same for an expression such as kernels[i++], which must be evaluated only once.
#define STOPWATCH_LAUNCH_POINTER(kernel, ...)                                           \
  [kernel_ = kernel, launch_ = ::emulator::Launch(STOPWATCH_TEXT kernel, __VA_ARGS__)]( \
      auto... arguments_) { launch_.run([=] { kernel_(arguments_...); }); }

// Follows each static __shared__ variable. Blocks run one at a time, so they can share one copy.
#define STOPWATCH_SHARED(name) ::emulator::declare_variable(&(name), sizeof(name))
#define STOPWATCH_OUTER_SHARED(name) \
  [[maybe_unused]] const bool name##_is_shared_ = STOPWATCH_SHARED(name)

#define STOPWATCH_PTX(...) ::emulator::inline_ptx(STOPWATCH_TEXT(__VA_ARGS__))

namespace emulator {

struct Launch {
  Launch(const char* kernel, dim3 grid, dim3 block, std::size_t shared_bytes = 0,
         cudaStream_t stream = nullptr)
      : kernel(kernel), grid(grid), block(block), shared_bytes(shared_bytes), stream(stream) {}

  // Calls `thread` once for each thread of the grid, if CUDA's limits allow the launch.
  void run(const std::function<void()>& thread) const;
  [[nodiscard]] std::size_t blocks() const { return std::size_t{grid.x} * grid.y * grid.z; }
  [[nodiscard]] std::size_t block_size() const { return std::size_t{block.x} * block.y * block.z; }

  const char* kernel;
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

inline cudaError_t last_error = cudaSuccess;
inline std::int64_t phase = 0;  // Increases when a block starts, and when it passes a barrier.
inline const Launch* running = nullptr;
// If this is set, it is called in place of each kernel, and `run` runs that kernel. Each
// instance of a kernel template has its own `id`.
inline void (*around_kernel)(const Launch& launch, const char* id,
                             const std::function<void()>& run) = nullptr;

// While this is on, launches are checked against CUDA's limits, but they do not run.
struct LimitsOnly {
  explicit LimitsOnly(bool on) { is_on = on; }
  ~LimitsOnly() { is_on = false; }
  static inline bool is_on = false;
};

// While this is set, only the block with this index runs. The results are then meaningless.
inline std::optional<std::uint64_t> only_block;
void abandon_block();  // Ends the running block at once. A thread of that block calls it.

// The size of each static __shared__ variable that has been declared, by its address.
std::map<const volatile void*, std::size_t>& shared_variables();
bool declare_variable(const volatile void* variable, std::size_t bytes);

// What a grader looks at to explain a wrong result.
struct Clues {
  bool shuffled_poison = false;  // A shuffle read from a lane that did not take part.
  bool added_to_poison = false;  // The first global atomic found memory that nothing had written.
  std::size_t warp_functions[32] = {};  // How many each warp of a block has completed.
};
inline Clues clues;

// graphs.cpp
using Operation = std::function<void(cudaStream_t)>;  // Does its work, and occupies that stream.
void submit(cudaStream_t stream, const Operation& operation);  // Runs it, unless it is captured.
void reject_during_capture(const std::string& what);

// memory.cpp
alignas(128) inline unsigned char dynamic_shared[most_shared_bytes];
bool declare_shared(const volatile void* variable, std::size_t bytes);
void poison_shared(std::size_t dynamic_bytes);  // For a new block.
bool is_shared(const void* address);
bool is_global(const void* address);
bool is_pinned(const void* address);
bool is_outside_arrays(const void* address, std::size_t bytes);  // It needs AddressSanitizer.

// async_copies.cpp
void forget_async_copies();  // For a new block.

// tensor_cores.cpp. An operand such as "=r"(x) becomes ptx_output(x), and "r"(x) becomes
// ptx_input(x).
struct Operand {
  std::uint32_t bits;
  void* output;
};
inline Operand ptx_input(auto value) { return {std::bit_cast<std::uint32_t>(value), nullptr}; }
inline Operand ptx_output(auto& variable) {
  return {std::bit_cast<std::uint32_t>(variable), &variable};
}
void matrix_ptx(const char* text, std::initializer_list<Operand> operands);  // ldmatrix or mma.

// messages.cpp
inline std::string trying;  // The size under test, which is printed if the program is stopped.
void inline_ptx(const std::string& text);  // Ignores a prefetch, and stops at anything else.
[[noreturn]] void stop(const std::string& why, int exit_code);
[[noreturn]] void cannot_run(const std::string& what);  // Says that this needs a GPU, and stops.
bool has_sanitizers();
const char* notice();  // Says that this is the emulator, and which bugs it cannot detect.

// The simulated time inside the running kernel. Each read advances it, so a kernel that spins on
// %globaltimer takes as long as it asks for. While times are hidden, large steps end it sooner.
inline std::int64_t gpu_timer_ns = 0;
void read_global_timer(auto& ns) { ns = gpu_timer_ns += timeline::shows_times() ? 250 : 1'000'000; }

}  // namespace emulator

// An address in shared memory is the distance from the dynamic shared memory.
inline std::size_t __cvta_generic_to_shared(const void* address) {  // NOLINT: the name is CUDA's.
  return reinterpret_cast<std::size_t>(address) -
         reinterpret_cast<std::size_t>(emulator::dynamic_shared);
}
