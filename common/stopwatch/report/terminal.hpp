// Color and progress output. Both are turned off when the output is not a terminal.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace stopwatch {

// Returns true if the file descriptor (1 or 2) is a terminal that supports escape codes.
inline bool is_terminal(int descriptor) {
#ifdef _WIN32
  return _isatty(descriptor) != 0 && std::getenv("WT_SESSION") != nullptr;
#else
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && kind != nullptr && std::string(kind) != "dumb";
#endif
}

struct Palette {
  std::string bold{}, bar{}, good{}, bad{}, plain{};
};

inline Palette palette_for(int descriptor) {
  const char* no_color = std::getenv("NO_COLOR");
  if (!is_terminal(descriptor) || (no_color != nullptr && *no_color != '\0')) return {};
  return {"\033[1m", "\033[36m", "\033[32m", "\033[33m", "\033[0m"};
}

// Prints one line, which the next call overwrites. An empty text clears the line.
inline void show_progress(const std::string& text) {
  if (is_terminal(2)) std::fprintf(stderr, "\r\033[K%.79s\r", text.c_str());
}

}  // namespace stopwatch
