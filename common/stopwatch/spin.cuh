// A released include path.
#include "stopwatch/core/probes.cuh"
#include "stopwatch/owners.cuh"
