// The 16-bit numbers, WMMA, and the PTX instructions ldmatrix and mma.
#include <array>
#include <map>
#include <vector>

#include "access_counter.hpp"
#include "launch.hpp"
#include "mma.h"

namespace emulator {

std::uint16_t to_float16(float value, int mantissa_bits) {
  if (std::isnan(value)) return 0x7FFF;
  const int lowest_exponent = 2 - (1 << (14 - mantissa_bits));
  const int infinity = 0x8000 - (1 << mantissa_bits), sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), lowest_exponent);
  // This includes the leading 1, which adds to the exponent's field.
  const long digits = std::lrint(std::ldexp(std::abs(value), mantissa_bits - exponent));
  return sign | std::min<long>(((exponent - lowest_exponent) << mantissa_bits) + digits, infinity);
}

float from_float16(std::uint16_t bits, int mantissa_bits) {
  const int one = 1 << mantissa_bits, highest_field = 0x7FFF / one;
  const int field = (bits & 0x7FFF) / one, mantissa = bits % one;
  const float sign = bits >= 0x8000 ? -1 : 1;
  if (field == highest_field) return mantissa == 0 ? sign * INFINITY : NAN;
  const auto digits = static_cast<float>(field == 0 ? mantissa : one + mantissa);
  return sign * std::ldexp(digits, std::max(field, 1) - highest_field / 2 - mantissa_bits);
}

namespace {

// from_float16 for every value, which is much faster.
const float* float16_table(int mantissa_bits) {
  static std::array<std::vector<float>, 11> tables;
  std::vector<float>& table = tables.at(mantissa_bits);
  while (table.size() <= UINT16_MAX) table.push_back(from_float16(table.size(), mantissa_bits));
  return table.data();
}

void require_multiple(const void* address, std::size_t stride_bytes, unsigned alignment) {
  if (reinterpret_cast<std::uintptr_t>(address) % alignment == 0 && stride_bytes % 16 == 0) return;
  stop("Misaligned matrix: the tensor cores need an address that is a multiple of " +
           std::to_string(alignment) + " bytes, and rows that are a multiple of 16 bytes apart.",
       1);
}

}  // namespace

void read_fragment(Matrix16& to, const void* from, unsigned stride, int mantissa_bits,
                   bool transposes) {
  require_multiple(from, stride * sizeof(std::uint16_t), 32);
  const float* value_of = float16_table(mantissa_bits);
  for (std::size_t y = 0; y < 16; ++y) {
    std::uint16_t row[16];  // AddressSanitizer checks memmove, also in this file.
    std::memmove(row, static_cast<const std::uint16_t*>(from) + y * stride, sizeof row);
    for (std::size_t x = 0; x < 16; ++x) (transposes ? to[x][y] : to[y][x]) = value_of[row[x]];
  }
}

void write_sums(float* to, const float (&sums)[8], unsigned stride, bool transposes) {
  require_multiple(to, stride * sizeof(float), 32);
  for (std::size_t i = 0; i < 8; ++i) {
    const std::size_t row = lane_id() / 2, col = lane_id() % 2 * std::size_t{8} + i;
    to[transposes ? col * stride + row : row * stride + col] = sums[i];
  }
}

void add_products(float (&sums)[8], const Matrix16& a, const Matrix16& b_transposed) {
  for (unsigned i = 0; i < 8; ++i) {
    const float *row = a[lane_id() / 2], *col = b_transposed[lane_id() % 2 * 8 + i];
    for (unsigned k = 0; k < 16; ++k) sums[i] += row[k] * col[k];
  }
}

namespace {

using Registers = std::array<std::uint32_t, 14>;  // In the order of the instruction's text.

// Returns the registers of all lanes. They stay valid until this thread's next call, because the
// warp uses two copies in turn.
const Registers* share_in_warp(const Registers& mine) {
  static Registers copies[2][1024];
  static bool uses_second[1024];
  const unsigned me = thread_rank(), first = me - lane_id();
  const bool second = uses_second[me] = !uses_second[me];
  copies[second ? 1 : 0][me] = mine;
  if (exchange_in_warp(0xFFFFFFFF, second ? 1 : 0, (lane_id() + 1) % warpSize) > 1) {
    stop("All 32 threads of a warp must run ldmatrix and mma together.", 1);
  }
  return &copies[second ? 1 : 0][first];
}

void ldmatrix(Registers& mine, unsigned matrices, const void* caller) {
  const auto row_at = [](std::uint32_t address) {
    return dynamic_shared + static_cast<std::int32_t>(address);
  };
  if (lane_id() < 8 * matrices) {
    const unsigned char* row = row_at(mine[matrices]);
    if (!is_shared(row) || !is_shared(row + 15)) stop("ldmatrix reads outside shared memory.", 1);
    require_multiple(row, 0, 16);
    // Each matrix is a request of its own.
    note_access(static_cast<const char*>(caller) - lane_id() / 8, row, 16, false);
  }
  const Registers* lanes = share_in_warp(mine);
  for (unsigned i = 0; i < matrices; ++i) {
    const unsigned char* row = row_at(lanes[8 * i + lane_id() / 4][matrices]);
    std::memcpy(&mine[i], row + lane_id() % 4 * sizeof mine[i], sizeof mine[i]);
  }
}

// The registers are 4 results, then 2 of A and 1 of B for each 8 of K, and then 4 sums.
void mma(Registers& mine, unsigned eights, int mantissa_bits) {
  const Registers* lanes = share_in_warp(mine);
  const float* value_of = float16_table(mantissa_bits);
  const unsigned a = 4, b = a + 2 * eights, sums = b + eights;
  for (unsigned i = 0; i < 4; ++i) {
    float sum = 0;
    std::memcpy(&sum, &mine[sums + i], sizeof sum);
    const unsigned row = lane_id() / 4, col = lane_id() % 4 * 2 + i % 2;
    for (unsigned pair = 0; pair < 4 * eights; ++pair) {
      const std::uint32_t x = lanes[4 * row + pair % 4][a + pair / 4 * 2 + i / 2];
      const std::uint32_t y = lanes[4 * col + pair % 4][b + pair / 4];
      sum += value_of[x & 0xFFFF] * value_of[y & 0xFFFF] + value_of[x >> 16] * value_of[y >> 16];
    }
    std::memcpy(&mine[i], &sum, sizeof sum);
  }
}

struct Instruction {
  std::vector<int> operands;
  unsigned matrices = 0, eights = 0;
  int mantissa_bits = 0;

  explicit Instruction(const std::string& text) {
    const auto has = [&](const std::string& part) { return text.find(part) != std::string::npos; };
    for (auto at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
      operands.push_back(std::stoi(text.substr(at + 1)));
    }
    for (const unsigned count : {1, 2, 4}) {
      if (has(".x" + std::to_string(count)) && has(".shared") && !has(".trans")) matrices = count;
    }
    eights = has("m16n8k16.row.col.f32") ? 2 : has("m16n8k8.row.col.f32") ? 1 : 0;
    mantissa_bits = has(".bf16.bf16.f32") ? 7 : has(".f16.f16.f32") ? 10 : 0;
    const std::size_t expected = matrices > 0 ? matrices + 1 : 8 + 3 * eights;
    const bool is_known = matrices > 0 || (eights > 0 && mantissa_bits > 0);
    if (!is_known || operands.size() != expected) cannot_run("the PTX " + text);
  }
};

}  // namespace

void matrix_ptx(const char* text, std::initializer_list<Operand> operands) {
  static std::map<const char*, Instruction> instructions;
  const Instruction& instruction = instructions.try_emplace(text, text).first->second;
  const auto operand = [&](std::size_t i) { return operands.begin()[instruction.operands[i]]; };
  Registers mine{};
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) mine[i] = operand(i).bits;
  const bool loads = instruction.matrices > 0;
  if (loads) ldmatrix(mine, instruction.matrices, STOPWATCH_CALLER);
  if (!loads) mma(mine, instruction.eights, instruction.mantissa_bits);
  for (std::size_t i = 0; i < (loads ? instruction.matrices : 4); ++i) {
    std::memcpy(operand(i).output, &mine[i], sizeof mine[i]);
  }
}

}  // namespace emulator
