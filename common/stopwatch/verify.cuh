// This include path is kept so that existing programs still compile.
#include "stopwatch/measure.cuh"
#include "stopwatch/owners.cuh"
#include "stopwatch/verify/verify.cuh"
