// Hopper's instructions, one function each. wgmma exists only in code that is compiled with
// -gencode=arch=compute_90a,code=sm_90a. For any other target, these functions are empty.
#pragma once

#include "fragments.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool is_hopper_code = uses_bf16;
#else
constexpr bool is_hopper_code = false;
#endif
#define HOPPER_PTX(...) \
  if constexpr (is_hopper_code) asm volatile(__VA_ARGS__ : "memory")

// ---- Barriers in shared memory ----

// An mbarrier completes a phase when a number of threads, and all expected bytes, have arrived.
// Then it starts again. Threads that wait for it need not be the ones that arrive.
struct Barrier {
  std::uint64_t state;

  __device__ void init(unsigned arrivals) {
    HOPPER_PTX(
        "mbarrier.init.shared::cta.b64 [%0], %1;"
        "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(this)),
        "r"(arrivals));
  }
  __device__ void arrive() {
    HOPPER_PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)));
  }
  __device__ void arrive_and_expect(unsigned bytes) {
    HOPPER_PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
               "r"(bytes));
  }
  // Arrives at the same barrier of that block of the cluster.
  __device__ void arrive_in_block(unsigned block) {
    HOPPER_PTX(
        "{ .reg .u32 there; mapa.shared::cluster.u32 there, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(shared_address(this)),
        "r"(block));
  }
  // Phases count from 0, and phase -1 has ended from the start.
  __device__ bool has_ended(unsigned phase) {
    unsigned answer = 1;
    HOPPER_PTX(
        "{ .reg .pred ended; mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;"
        "selp.u32 %0, 1, 0, ended; }" : "=r"(answer) : "r"(shared_address(this)),
        "r"(phase % 2));
    return answer != 0;
  }
  __device__ void wait(unsigned phase) {
    while (!has_ended(phase)) continue;
  }
};

// ---- The Tensor Memory Accelerator (TMA) ----

// The bytes of a CUtensorMap. That type asks for more alignment than the TMA needs, and than MSVC
// allows for a parameter.
struct alignas(64) TensorMap {
  std::uint64_t opaque[16];
};

// Starts to copy the box at this row and column of a matrix. Its bytes arrive at the barrier.
__device__ inline void tma_load(Chunk* to, const TensorMap& matrix, unsigned row, unsigned col,
                                Barrier& barrier) {
  HOPPER_PTX(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&matrix), "r"(col), "r"(row), "r"(shared_address(&barrier)));
}

// The same, to this place and this barrier in blocks 0 and 1 of the cluster.
__device__ inline void tma_load_for_both(Chunk* to, const TensorMap& matrix, unsigned row,
                                         unsigned col, Barrier& barrier) {
  constexpr std::uint16_t blocks = 0b11;
  HOPPER_PTX(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&matrix), "r"(col), "r"(row), "r"(shared_address(&barrier)), "h"(blocks));
}

// Orders this thread's accesses to shared memory before those of the TMA.
__device__ inline void fence_before_tma() { HOPPER_PTX("fence.proxy.async.shared::cta;" ::); }

__device__ inline void tma_store(const TensorMap& matrix, unsigned row, unsigned col,
                                 const Chunk* from) {
  HOPPER_PTX(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group;" ::"l"(&matrix),
      "r"(col), "r"(row), "r"(shared_address(from)));
}

// Waits until this thread's stores have read their shared memory, except for the newest ones.
template <int Newest>
__device__ void wait_for_tma_stores() {
  HOPPER_PTX("cp.async.bulk.wait_group.read %0;" ::"n"(Newest));
}

// ---- Clusters ----

__device__ inline unsigned blocks_in_cluster() {
  unsigned count = 1;
  HOPPER_PTX("mov.u32 %0, %%cluster_nctarank;" : "=r"(count) :);
  return count;
}

__device__ inline void sync_cluster() {
  HOPPER_PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::);
}

// The same variable in the shared memory of that block of the cluster.
template <class T>
__device__ const T& in_block(unsigned block, const T& variable) {
  const T* there = &variable;
  HOPPER_PTX("mapa.u64 %0, %0, %1;" : "+l"(there) : "r"(block));
  return *there;
}

// ---- wgmma ----

// Describes rows of 128 bytes in the layout Swizzled. The first row must be a multiple of 1024
// bytes into shared memory. The fields count chunks, so adding 2 moves 16 numbers along K.
__device__ inline std::uint64_t descriptor_of(const Chunk* first) {
  constexpr std::uint64_t eight_rows = 1024 / sizeof(Chunk), swizzle_of_128_bytes = 1;
  constexpr unsigned address_bits = 0x3FFFF;
  const std::uint64_t address = (shared_address(first) & address_bits) / sizeof(Chunk);
  return address | (eight_rows << 32) | (swizzle_of_128_bytes << 62);
}

// Inline PTX must name every register, and a thread has up to 128 sums.
// clang-format off
#define NAMES_64  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_128 NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_192 NAMES_128 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define NAMES_256 NAMES_192 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109," \
  "%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
// clang-format on
#define FRAGMENT(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define SUMS_32(j) FRAGMENT(j), FRAGMENT((j) + 1), FRAGMENT((j) + 2), FRAGMENT((j) + 3)
#define SUMS_64 SUMS_32(0), SUMS_32(4)
#define SUMS_128 SUMS_64, SUMS_32(8), SUMS_32(12)
#define SUMS_192 SUMS_128, SUMS_32(16), SUMS_32(20)
#define SUMS_256 SUMS_192, SUMS_32(24), SUMS_32(28)
// The last five operands mean: add to the sums, and neither negate nor transpose A or B.
#define WGMMA(cols, descriptors)                                                          \
  HOPPER_PTX("wgmma.mma_async.sync.aligned.m64n" #cols "k16.f32.bf16.bf16 {" NAMES_##cols \
             "}, " descriptors ", 1, 1, 1, 0, 0;" : SUMS_##cols : "l"(a),                 \
             "l"(b))

// Four warps start sums (64 x Cols) += a (64 x 16) times the transpose of b (Cols x 16). Each warp
// has 16 rows of the sums, as fragments of 16 x 8. `a` and `b` are descriptors.
template <unsigned Cols>
__device__ void wgmma(float (&sums)[Cols / 8][4], std::uint64_t a, std::uint64_t b) {
  static_assert(Cols % 64 == 0 && Cols <= 256);
  if constexpr (Cols == 64) WGMMA(64, "%32, %33");
  if constexpr (Cols == 128) WGMMA(128, "%64, %65");
  if constexpr (Cols == 192) WGMMA(192, "%96, %97");
  if constexpr (Cols == 256) WGMMA(256, "%128, %129");
}

__device__ inline void begin_wgmma_group() { HOPPER_PTX("wgmma.fence.sync.aligned;" ::); }
__device__ inline void end_wgmma_group() { HOPPER_PTX("wgmma.commit_group.sync.aligned;" ::); }

// Waits for all groups except for the newest ones.
template <int Newest>
__device__ void wait_for_wgmma() {
  HOPPER_PTX("wgmma.wait_group.sync.aligned %0;" ::"n"(Newest));
}

// The compiler does not know that wgmma is asynchronous. This keeps it from moving its own reads
// and writes of the sums past this line.
template <unsigned Fragments>
__device__ void pin(float (&sums)[Fragments][4]) {
#pragma unroll
  for (unsigned j = 0; j < Fragments; ++j) HOPPER_PTX("" : FRAGMENT(j) :);
}
