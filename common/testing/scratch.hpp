// Gives a test case its own empty working directory.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace testing {

class ScratchFolder {
 public:
  ScratchFolder() {
    const std::filesystem::path own =
        before_ / "scratch" / doctest::getContextOptions()->currentTest->m_name;
    std::filesystem::remove_all(own);
    std::filesystem::create_directories(own);
    std::filesystem::current_path(own);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

inline std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace testing
