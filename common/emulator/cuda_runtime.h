// Replaces the CUDA Toolkit's header, so that a plain C++ compiler can build the lessons' kernels.
// docs/checks.md says what the emulator supports, and which bugs it cannot detect.
#pragma once

#include "api.hpp"
#include "language.hpp"
#include "launch.hpp"
