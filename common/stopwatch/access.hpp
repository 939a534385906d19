// A released include path.
#include "stopwatch/core/access.hpp"
