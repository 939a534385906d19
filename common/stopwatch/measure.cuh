// A released include path.
#include "stopwatch/timing/measure.cuh"
