// A released include path.
#include "stopwatch/timing/statistics.hpp"
