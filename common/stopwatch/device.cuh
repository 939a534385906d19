// This include path is kept so that existing programs still compile.
#include "stopwatch/errors.cuh"
#include "stopwatch/timing/measurement.hpp"
