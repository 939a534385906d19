#include "stopwatch/verify/guarded.cuh"

namespace stopwatch::detail {
namespace {

std::size_t bytes_for(std::size_t count, std::size_t guards, std::size_t element_bytes) {
  if (count > SIZE_MAX / element_bytes - guards) throw std::bad_alloc();
  return (count + guards) * element_bytes;
}

void copy_and_wait(void* to, const void* from, std::size_t bytes) {
  finish_launches();
  if (bytes > 0) STOPWATCH_CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  finish_launches();
}

}  // namespace

GuardedMemory::GuardedMemory(std::size_t count, std::size_t element_bytes, std::size_t offset,
                             unsigned char mark, const std::string& name)
    : count_(count),
      element_bytes_(element_bytes),
      front_(guard + offset),
      mark_(mark),
      whole_(bytes_for(count, front_ + guard, element_bytes), name) {
  require_no_earlier_error();
  poison();
  reset_guards();
}

std::vector<std::byte> GuardedMemory::pattern(std::size_t count) const {
  std::vector<std::byte> bytes(count * element_bytes_, std::byte{poison_byte});
  if (mark_ == poison_byte) return bytes;
  for (std::size_t i = 0; i < count; ++i) bytes[i * element_bytes_] = std::byte{mark_};
  return bytes;
}

void GuardedMemory::poison() const {
  finish_launches();
  STOPWATCH_CHECK(cudaMemset(data(), poison_now, bytes()));
  finish_launches();
}

void GuardedMemory::reset_guards() const {
  const std::vector<std::byte> clean = pattern(front_);
  copy_and_wait(whole_.data(), clean.data(), clean.size());
  copy_and_wait(data() + bytes(), clean.data(), guard * element_bytes_);
}

void GuardedMemory::copy_from(const void* values) const { copy_and_wait(data(), values, bytes()); }
void GuardedMemory::copy_to(void* values) const { copy_and_wait(values, data(), bytes()); }

std::string GuardedMemory::guard_fault() const {
  const std::vector<std::byte> clean = pattern(front_);
  std::vector<std::byte> ahead(clean.size()), behind(guard * element_bytes_);
  copy_and_wait(ahead.data(), whole_.data(), ahead.size());
  copy_and_wait(behind.data(), data() + bytes(), behind.size());
  if (std::memcmp(ahead.data(), clean.data(), ahead.size()) != 0) {
    const auto at = std::mismatch(ahead.rbegin(), ahead.rend(), clean.rbegin()).first;
    return concat("a write before the start, at element -",
                  (at - ahead.rbegin()) / element_bytes_ + 1);
  }
  if (std::memcmp(behind.data(), clean.data(), behind.size()) == 0) return "";
  const auto at = std::mismatch(behind.begin(), behind.end(), clean.begin()).first;
  return concat("a write past the end, at element ",
                count_ + (at - behind.begin()) / element_bytes_);
}

}  // namespace stopwatch::detail
