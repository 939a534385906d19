// This include path is kept so that existing programs still compile.
#include "stopwatch/owners.cuh"
#include "stopwatch/verify/guarded.cuh"
