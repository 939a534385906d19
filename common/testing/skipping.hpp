// A case that starts with NEEDS_GPU() is reported as skipped without one, never as passed.
#pragma once

#include <cstddef>
#include <string>

namespace testing {

bool can_run(std::size_t device_bytes = 0);

// For a case that lacks something else, and is about to return.
void skip(const std::string& what_it_needs);

}  // namespace testing

// The optional argument is the free GPU memory that the case needs, in bytes.
#define NEEDS_GPU(...) \
  if (!::testing::can_run(__VA_ARGS__)) return
