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

// ---- Warps ----

// Tells the compiler that all lanes have this value. It can then use the warp's uniform registers,
// where the TMA and wgmma need their operands. Otherwise it moves them there for each instruction.
__device__ inline unsigned uniform(unsigned value) { return __shfl_sync(~0U, value, 0); }

// True in one lane, which is always the same. Unlike after `lane() == 0`, values stay uniform.
__device__ inline bool is_elected() {
  unsigned answer = 0;
  HOPPER_PTX(
      "{ .reg .pred me; elect.sync _|me, 0xffffffff; selp.u32 %0, 1, 0, me; }" : "=r"(answer) :);
  return answer != 0;
}

// One warpgroup gives up registers, so that others can take more. The counts are per thread.
template <int Count>
__device__ void keep_only_registers() {
  HOPPER_PTX("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
__device__ void take_registers() {
  HOPPER_PTX("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// The opposite of ldmatrix. The second function transposes each matrix of 8 x 8.
#define STMATRIX(option)                                                       \
  HOPPER_PTX("stmatrix.sync.aligned.m8n8.x4" option                            \
             ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)), \
             "r"(from[0]), "r"(from[1]), "r"(from[2]), "r"(from[3]))
__device__ inline void stmatrix(Chunk* row, const unsigned (&from)[4]) { STMATRIX(""); }
__device__ inline void stmatrix_transposed(Chunk* row, const unsigned (&from)[4]) {
  STMATRIX(".trans");
}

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

__device__ inline void prefetch(const TensorMap& matrix) {
  HOPPER_PTX("prefetch.tensormap [%0];" ::"l"(&matrix));
}

// Starts to copy the box at this row and column of a matrix. Its bytes arrive at the barrier.
__device__ inline void tma_load(Chunk* to, const TensorMap& matrix, unsigned row, unsigned col,
                                Barrier& barrier) {
  HOPPER_PTX(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&matrix), "r"(col), "r"(row), "r"(shared_address(&barrier)));
}

// The same, to this place and this barrier in each block of the cluster whose bit is set.
__device__ inline void tma_load_for(std::uint16_t blocks, Chunk* to, const TensorMap& matrix,
                                    unsigned row, unsigned col, Barrier& barrier) {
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

// The same, but faster, because it does not wait until this thread's stores are visible.
__device__ inline void sync_cluster_relaxed() {
  HOPPER_PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::);
}

// The same variable in the shared memory of that block of the cluster.
template <class T>
__device__ T& in_block(unsigned block, T& variable) {
  T* there = &variable;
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

// Inline PTX must name every register, and a thread has up to 128 sums. %0 and %1 are A and B.
// clang-format off
#define NAMES_64  "%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17," \
  "%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33"
#define NAMES_80  NAMES_64  ",%34,%35,%36,%37,%38,%39,%40,%41"
#define NAMES_96  NAMES_80  ",%42,%43,%44,%45,%46,%47,%48,%49"
#define NAMES_112 NAMES_96  ",%50,%51,%52,%53,%54,%55,%56,%57"
#define NAMES_128 NAMES_112 ",%58,%59,%60,%61,%62,%63,%64,%65"
#define NAMES_144 NAMES_128 ",%66,%67,%68,%69,%70,%71,%72,%73"
#define NAMES_160 NAMES_144 ",%74,%75,%76,%77,%78,%79,%80,%81"
#define NAMES_176 NAMES_160 ",%82,%83,%84,%85,%86,%87,%88,%89"
#define NAMES_192 NAMES_176 ",%90,%91,%92,%93,%94,%95,%96,%97"
#define NAMES_208 NAMES_192 ",%98,%99,%100,%101,%102,%103,%104,%105"
#define NAMES_224 NAMES_208 ",%106,%107,%108,%109,%110,%111,%112,%113"
#define NAMES_240 NAMES_224 ",%114,%115,%116,%117,%118,%119,%120,%121"
#define NAMES_256 NAMES_240 ",%122,%123,%124,%125,%126,%127,%128,%129"
// clang-format on
#define FRAGMENT(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define TWO(j) FRAGMENT(j), FRAGMENT((j) + 1)
#define SUMS_64 TWO(0), TWO(2), TWO(4), TWO(6)
#define SUMS_80 SUMS_64, TWO(8)
#define SUMS_96 SUMS_80, TWO(10)
#define SUMS_112 SUMS_96, TWO(12)
#define SUMS_128 SUMS_112, TWO(14)
#define SUMS_144 SUMS_128, TWO(16)
#define SUMS_160 SUMS_144, TWO(18)
#define SUMS_176 SUMS_160, TWO(20)
#define SUMS_192 SUMS_176, TWO(22)
#define SUMS_208 SUMS_192, TWO(24)
#define SUMS_224 SUMS_208, TWO(26)
#define SUMS_240 SUMS_224, TWO(28)
#define SUMS_256 SUMS_240, TWO(30)
// The last five operands mean: add to the sums, and neither negate nor transpose A or B.
#define WGMMA(cols)                                                                       \
  if constexpr (Cols == (cols))                                                           \
  HOPPER_PTX("wgmma.mma_async.sync.aligned.m64n" #cols "k16.f32.bf16.bf16 {" NAMES_##cols \
             "}, %0, %1, 1, 1, 1, 0, 0;" : "+l"(a),                                       \
             "+l"(b), SUMS_##cols:)

// Four warps start sums (64 x Cols) += a (64 x 16) times the transpose of b (Cols x 16). Each warp
// has 16 rows of the sums, as fragments of 16 x 8. `a` and `b` are descriptors. They do not change,
// but the compiler makes shorter code if it cannot know that.
template <unsigned Cols>
__device__ __forceinline__ void wgmma(float (*sums)[4], std::uint64_t& a, std::uint64_t& b) {
  static_assert(Cols % 16 == 0 && Cols >= 64);
  if constexpr (Cols > 256) {  // That is the most for one instruction.
    std::uint64_t second_half = b + Cols / 2 * (128 / sizeof(Chunk));
    wgmma<Cols / 2>(sums, a, b);
    wgmma<Cols / 2>(sums + Cols / 16, a, second_half);
  }
  WGMMA(64);
  WGMMA(80);
  WGMMA(96);
  WGMMA(112);
  WGMMA(128);
  WGMMA(144);
  WGMMA(160);
  WGMMA(176);
  WGMMA(192);
  WGMMA(208);
  WGMMA(224);
  WGMMA(240);
  WGMMA(256);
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
