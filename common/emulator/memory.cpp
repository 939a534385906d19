// The emulated GPU's global and shared memory. Neither starts at zero: every bit is set, which is
// NaN in a float, so a kernel that reads what it has not written gets a wrong result.
#include <cstring>
#include <map>
#include <new>

#include "launch.hpp"

#if STOPWATCH_SANITIZERS
#include <sanitizer/asan_interface.h>
#endif

namespace emulator {
namespace {

constexpr int poison = 0xFF;
constexpr std::size_t memory_bytes = std::size_t{1} << 30;
constexpr std::align_val_t alignment{256};

using Regions = std::map<const void*, std::size_t>;  // The start and the size of each region.

struct Memory {
  Regions device, pinned, shared_of_block, shared_of_program;
};

// This is a function because __shared__ variables outside a kernel are declared before main()
// starts.
Memory& memory() {
  static Memory one;
  return one;
}

bool contains(const Regions& regions, const void* address) {
  auto region = regions.upper_bound(address);
  if (region == regions.begin()) return false;
  --region;
  return address < static_cast<const char*>(region->first) + region->second;
}

// An allocation has no padding, so AddressSanitizer detects every overrun.
cudaError_t allocate(Regions& regions, void** data, std::size_t bytes) {
  if (bytes > memory_bytes) return cudaErrorMemoryAllocation;
  *data = std::memset(operator new(bytes, alignment), poison, bytes);
  regions[*data] = bytes;
  return cudaSuccess;
}

}  // namespace

bool declare_shared(const volatile void* variable, std::size_t bytes) {
  void* start = const_cast<void*>(variable);
  Regions& regions = running != nullptr ? memory().shared_of_block : memory().shared_of_program;
  if (regions.try_emplace(start, bytes).second) std::memset(start, poison, bytes);
  return true;
}

void poison_shared(std::size_t dynamic_bytes) {
#if STOPWATCH_SANITIZERS
  static std::size_t usable = SIZE_MAX;
  if (std::exchange(usable, dynamic_bytes) != dynamic_bytes) {
    __asan_poison_memory_region(dynamic_shared, sizeof dynamic_shared);
    __asan_unpoison_memory_region(dynamic_shared, dynamic_bytes);
  }
#endif
  memory().shared_of_block.clear();
  declare_shared(dynamic_shared, dynamic_bytes);
  for (const auto& [start, bytes] : memory().shared_of_program) declare_shared(start, bytes);
}

bool is_shared(const void* address) { return contains(memory().shared_of_block, address); }
bool is_global(const void* address) { return contains(memory().device, address); }
bool is_pinned(const void* address) { return contains(memory().pinned, address); }

bool is_outside_arrays([[maybe_unused]] const void* address, [[maybe_unused]] std::size_t bytes) {
#if STOPWATCH_SANITIZERS
  return __asan_region_is_poisoned(const_cast<void*>(address), bytes) != nullptr;
#else
  return false;
#endif
}

}  // namespace emulator

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  return emulator::allocate(emulator::memory().device, data, bytes);
}

cudaError_t cudaMallocHost(void** data, std::size_t bytes, unsigned /*flags*/) {
  return emulator::allocate(emulator::memory().pinned, data, bytes);
}

cudaError_t cudaFree(void* data) {
  emulator::memory().device.erase(data);
  emulator::memory().pinned.erase(data);
  operator delete(data, emulator::alignment);
  return cudaDeviceSynchronize();
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = emulator::memory_bytes;
  return cudaSuccess;
}
