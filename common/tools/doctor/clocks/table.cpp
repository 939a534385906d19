// The tables of places. They have fixed sizes, and a page that is not used takes no memory.
#include <pthread.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "places.hpp"

namespace doctor {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

// A child of fork() has only one thread, so no other thread could release the mutex.
[[gnu::constructor]] void prepare_for_fork() {
  pthread_atfork(nullptr, nullptr, [] { pthread_mutex_init(&mutex, nullptr); });
}

struct Entry {
  std::uint64_t key;  // 0 if the entry is free.
  std::uint32_t value;
};
std::array<Entry, 1 << 16> entries;
std::size_t used_entries = 0;

std::array<char, 8 << 20> lines;
std::size_t lines_size = 0;
Place last_place = 0;

Entry& entry_for(std::uint64_t key) {
  std::size_t i = key % entries.size();
  while (entries[i].key != 0 && entries[i].key != key) i = (i + 1) % entries.size();
  return entries[i];
}

}  // namespace

Lock::Lock() { pthread_mutex_lock(&mutex); }
Lock::~Lock() { pthread_mutex_unlock(&mutex); }

std::optional<std::uint32_t> remembered(std::uint64_t key) {
  const Lock lock;
  const Entry& entry = entry_for(key);
  return entry.key == key ? std::optional(entry.value) : std::nullopt;
}

void remember(std::uint64_t key, std::uint32_t value) {
  const Lock lock;
  if (used_entries == entries.size() / 2) return;
  ++used_entries;
  entry_for(key) = {key, value};
}

PlaceLine::PlaceLine(Purpose purpose, const char* language, const char* library) {
  add_field(purpose == Purpose::clock ? "clock" : "call");
  add_field(language);
  add_field(library);
}

void PlaceLine::add_field(const char* text) {
  for (; *text != 0 && size_ < text_.size(); ++text) {
    text_[size_++] = *text == '\n' || *text == '\t' ? '?' : *text;
  }
  if (size_ < text_.size()) text_[size_++] = '\t';
}

void PlaceLine::add_frame(std::uint64_t address_or_line, const char* function, const char* file) {
  char number[32];
  std::snprintf(number, sizeof number, "%" PRIu64, address_or_line);
  for (const char* field : {static_cast<const char*>(number), function, file}) add_field(field);
}

Place PlaceLine::add() const {
  const Lock lock;
  if (lines_size + size_ >= lines.size()) return 0;
  std::copy_n(text_.data(), size_, lines.data() + lines_size);
  lines_size += size_;
  lines[lines_size++] = '\n';
  return ++last_place;
}

Place PlaceLine::number() const {
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < size_; ++i) key = mixed(key, text_[i]);
  if (const auto known = remembered(key)) return *known;
  const Place place = add();
  remember(key, place);
  return place;
}

std::string_view place_lines() {
  const Lock lock;
  return {lines.data(), lines_size};
}

}  // namespace doctor
