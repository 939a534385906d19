// Stands in for the toolkit's header, so that a plain C++ compiler can build the lessons' kernels.
// docs/checks.md says what runs this way, and what it cannot see.
#pragma once

#include "api.hpp"
#include "language.hpp"
#include "launch.hpp"
