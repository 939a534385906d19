// Colour and progress, for a terminal and never for a pipe.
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

// Whether the descriptor (1 or 2) leads to a terminal that knows escape codes.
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
  const char* no_colour = std::getenv("NO_COLOR");
  if (!is_terminal(descriptor) || (no_colour != nullptr && *no_colour != '\0')) return {};
  return {"\033[1m", "\033[36m", "\033[32m", "\033[33m", "\033[0m"};
}

// One line that the next call overwrites. An empty text clears it.
inline void show_progress(const std::string& text) {
  if (is_terminal(2)) std::fprintf(stderr, "\r\033[K%.79s\r", text.c_str());
}

}  // namespace stopwatch
