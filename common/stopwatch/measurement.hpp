// A released include path.
#include "stopwatch/timing/measurement.hpp"
