// A released include path.
#include "stopwatch/core/grid.hpp"
