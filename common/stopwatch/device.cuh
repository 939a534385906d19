// A released include path.
#include "stopwatch/errors.cuh"
#include "stopwatch/timing/measurement.hpp"
