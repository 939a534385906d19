// What CUDA adds to C++ inside a kernel.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): kernels call abs(float) with no std::.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are CUDA's.
#define __global__
#ifdef STOPWATCH_COUNTS_ACCESSES  // GCC does not instrument a struct that is passed or returned.
#define __device__ __attribute__((always_inline))
#else
#define __device__
#endif
#define __CUDA_ARCH_LIST__ 800  // NOLINT(modernize-macro-to-enum)
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)
#ifdef _MSC_VER
#define __restrict__ __restrict
#endif

struct uint3 {
  unsigned x, y, z;
};
struct dim3 : uint3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : uint3{x, y, z} {}
};
inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;
inline constexpr int warpSize = 32;

namespace emulator {

void barrier(int id, int line);

// Counts one atomic operation. While it exists, loads and stores are not counted.
struct Atomic {
  explicit Atomic(const void* address);
  ~Atomic() { is_running = false; }
  static inline bool is_running = false;
};

inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
inline unsigned lane_id() { return thread_rank() % warpSize; }

// Waits for the other threads in `mask`, and returns the value of the lane `source`.
std::uint64_t exchange_in_warp(unsigned mask, std::uint64_t value, unsigned source);

// The warp is divided into groups of `width` lanes, and `source` counts from the start of this
// thread's group. If it is outside the group, the thread gets its own value.
template <class T>
T shuffle(unsigned mask, T value, int source, int width) {
  static_assert(std::is_arithmetic_v<T>, "A shuffle passes one number.");
  const unsigned group = lane_id() / width * width;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = exchange_in_warp(mask, bits, source >= 0 && source < width ? group + source : lane_id());
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace emulator

#define __syncthreads() ::emulator::barrier(__COUNTER__, __LINE__)

// The vector types are aligned as on the GPU, so UndefinedBehaviorSanitizer finds a misaligned
// access.
#define STOPWATCH_PAIR(name, T)                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
  __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }
#define STOPWATCH_VECTORS(name, T)                         \
  STOPWATCH_PAIR(name, T)                                  \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STOPWATCH_VECTORS(char, signed char)
STOPWATCH_VECTORS(uchar, unsigned char)
STOPWATCH_VECTORS(short, short)
STOPWATCH_VECTORS(ushort, unsigned short)
STOPWATCH_VECTORS(int, int)
STOPWATCH_VECTORS(uint, unsigned)
STOPWATCH_VECTORS(float, float)
STOPWATCH_PAIR(double, double)
STOPWATCH_PAIR(longlong, long long)
STOPWATCH_PAIR(ulonglong, unsigned long long)

// Cache hints have no effect. Atomics need no locking, because only one thread runs at a time.
#define STOPWATCH_LOAD(name)              \
  template <class T>                      \
  __device__ inline T name(const T* at) { \
    return *at;                           \
  }
STOPWATCH_LOAD(__ldg)
STOPWATCH_LOAD(__ldcg)
STOPWATCH_LOAD(__ldcs)
template <class T>
__device__ inline void __stcs(T* at, std::type_identity_t<T> value) {
  *at = value;
}
#define STOPWATCH_ATOMIC(name, new_value)        \
  template <class T>                             \
  T name(T* at, std::type_identity_t<T> value) { \
    const ::emulator::Atomic operation(at);      \
    return std::exchange(*at, new_value);        \
  }
STOPWATCH_ATOMIC(atomicAdd, *at + value)
STOPWATCH_ATOMIC(atomicMin, std::min(*at, value))
STOPWATCH_ATOMIC(atomicMax, std::max(*at, value))
STOPWATCH_ATOMIC(atomicInc, *at >= value ? 0 : *at + 1)
inline void __threadfence() {}
// The mean of each pair of bytes, rounded down.
inline unsigned __vhaddu4(unsigned a, unsigned b) {
  return (a & b) + (((a ^ b) & 0xFEFEFEFE) >> 1);
}
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }

// The warp functions pass values between the threads of a warp.
inline void __syncwarp(unsigned mask = 0xFFFFFFFF) {
  emulator::exchange_in_warp(mask, 0, emulator::lane_id());
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return emulator::shuffle(mask, value, source & (width - 1), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return emulator::shuffle(mask, value, emulator::lane_id() % width + delta, width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return emulator::shuffle(mask, value, emulator::lane_id() % width - delta, width);
}
// Only this one can read from another group, if that is an earlier one.
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  const int lane = static_cast<int>(emulator::lane_id()), source = lane ^ bits;
  return emulator::shuffle(mask, value, source / width <= lane / width ? source : lane, warpSize);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

template <class A, class B>
constexpr auto min(A a, B b) {
  return std::min<std::common_type_t<A, B>>(a, b);
}
template <class A, class B>
constexpr auto max(A a, B b) {
  return std::max<std::common_type_t<A, B>>(a, b);
}

long long clock64();  // Stops the program, because the emulator does not count cycles.
