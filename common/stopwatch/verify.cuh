// A released include path.
#include "stopwatch/measure.cuh"
#include "stopwatch/owners.cuh"
#include "stopwatch/verify/verify.cuh"
