// A released include path.
#include "stopwatch/core/host.hpp"
