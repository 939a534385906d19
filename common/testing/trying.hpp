// The size under test. The emulator prints it if a sanitizer stops the program.
#pragma once

#include <string>

namespace testing {

inline std::string trying;

}  // namespace testing
