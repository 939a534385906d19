// This include path is kept so that existing programs still compile.
#include "stopwatch/timing/statistics.hpp"
