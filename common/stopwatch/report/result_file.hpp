// A result file that is replaced atomically: either completely, or not at all.
#pragma once

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "stopwatch/core/text.hpp"

namespace stopwatch {

// `write` creates a temporary file in the same folder, and `commit` renames it. `name` is "-" for
// standard output, and empty if no file was requested.
class ResultFile {
 public:
  // Throws if the file cannot be written, so that the error appears before the run starts.
  explicit ResultFile(const std::string& name) : name_(name), path_(name) {
    namespace fs = std::filesystem;
    if (name.empty() || name == "-") return;
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (error && status.type() != fs::file_type::not_found) fail(error.value());
    if (fs::is_directory(status) || !path_.has_filename()) fail(EISDIR);
    if (fs::exists(status) && !fs::is_regular_file(status)) return;  // A pipe or a device.

    while (fs::is_symlink(path_)) path_ = path_.parent_path() / fs::read_symlink(path_);
    path_ = fs::weakly_canonical(fs::absolute(path_));
    append(path_, "");  // On Windows, only opening the file detects a too long or invalid name.
    if (!fs::exists(status)) fs::remove(path_);
    const auto stamp = std::chrono::steady_clock::now().time_since_epoch().count();
    draft_ = path_.parent_path() / concat(".stopwatch-", stamp, "-", this, ".tmp");
    append(draft_, "");
    fs::remove(draft_);
  }
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile() {
    std::error_code ignored;
    std::filesystem::remove(draft_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool would_replace() const { return !draft_.empty() && exists(path_); }

  void write(const std::string& text) const {
    if (name_ == "-") {
      if (!(std::cout << text << std::flush)) fail(errno);
    } else if (!name_.empty()) {
      append(draft_.empty() ? path_ : draft_, text);
    }
  }

  void commit() const {
    if (draft_.empty()) return;
    std::error_code error;
    if (would_replace()) permissions(draft_, status(path_).permissions(), error);
    rename(draft_, path_, error);
    if (error) fail(error.value());
  }

 private:
  [[noreturn]] void fail(int cause) const {
    throw std::system_error(cause, std::generic_category(), "cannot write '" + name_ + "'");
  }
  void append(const std::filesystem::path& path, const std::string& text) const {
    std::ofstream file(path, std::ios::binary | std::ios::app);
    if (!(file << text << std::flush)) fail(errno);
  }

  std::string name_;
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

}  // namespace stopwatch
