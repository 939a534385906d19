// A released include path.
#include "stopwatch/owners.cuh"
#include "stopwatch/verify/guarded.cuh"
