// The instructions below WMMA. A fragment is one thread's part of a small matrix that a whole warp
// holds in its registers. All 32 threads must call these functions together.
#pragma once

#include "matmul.cuh"

using Chunk = uint4;  // 16 bytes, the most that a thread loads at once.
constexpr unsigned chunk_numbers = sizeof(Chunk) / sizeof(Number);

struct alignas(4) Pair {
  Number first, second;
};

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Loads four matrices of 8 x 8 numbers from shared memory, one after another. Lanes 0 to 7 pass the
// rows of the first, lanes 8 to 15 those of the second, and so on. A thread gets a pair from each.
__device__ inline void ldmatrix(unsigned (&to)[4], const Chunk* row) {
#ifndef NO_TENSOR_CORES
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(row))
               : "memory");
#endif
}

// sums (16 x 8) += a (16 x 16) times the transpose of b (8 x 16), in matrices of 8 x 8. Those of a
// are top left, bottom left, top right and bottom right.
__device__ inline void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b_left,
                           unsigned b_right) {
#ifndef NO_TENSOR_CORES
  if constexpr (uses_bf16) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_left), "r"(b_right));
  } else {  // A T4's instruction does half as much.
    for (unsigned half = 0; half < 2; ++half) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half == 0 ? b_left : b_right));
    }
  }
#endif
}

// Stores the warp's 16 x 8 sums, which start at this row and column of C. A thread has two
// neighbors in the row lane / 4, and the two that are 8 rows below them.
__device__ inline void store_fragment(const Matmul& job, std::size_t first_row,
                                      std::size_t first_col, const float (&sums)[4]) {
  const std::size_t col = first_col + lane() % 4 * 2;
  for (unsigned half = 0; half < 2; ++half) {
    const std::size_t row = first_row + half * 8 + lane() / 4;
    if (row >= job.m || col >= job.n) continue;
    const Pair pair{Number(sums[2 * half]), Number(sums[2 * half + 1])};
    Number* to = job.c + row * job.n + col;
    const bool has_second = col + 1 < job.n;
    if (has_second && reinterpret_cast<std::uintptr_t>(to) % sizeof(Pair) == 0) {
      *reinterpret_cast<Pair*>(to) = pair;
    } else {
      to[0] = pair.first;
      if (has_second) to[1] = pair.second;
    }
  }
}
