// A file that one process writes its trace to. ../analysis/read_trace.hpp describes the lines.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <mutex>
#include <string>
#include <type_traits>

namespace doctor {

// Any thread may add a line. That only appends to memory, so it is fast.
class TraceFile {
 public:
  explicit TraceFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {}
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }

  template <class... Fields>
  void add(const Fields&... fields) {
    const std::scoped_lock lock(adding_);
    (append(fields), ...);
    lines_.back() = '\n';
  }

  void write_out() {
    const std::scoped_lock lock(writing_);
    {
      const std::scoped_lock also(adding_);
      lines_.swap(taken_);
    }
    const auto size = static_cast<ssize_t>(taken_.size());
    // If the disk is full, the trace stops here, and the doctor reports that it has no end.
    if (size > 0 && write(descriptor_, taken_.data(), size) != size) descriptor_ = -1;
    taken_.clear();
  }

 private:
  template <class Field>
  void append(const Field& field) {
    if constexpr (std::is_arithmetic_v<Field>) {
      char digits[32];
      lines_.append(digits, std::to_chars(digits, digits + sizeof digits, field).ptr - digits);
    } else {
      lines_ += field;
    }
    lines_ += ' ';
  }

  int descriptor_;
  std::mutex adding_, writing_;
  std::string lines_, taken_;
};

}  // namespace doctor
