// This include path is kept so that existing programs still compile.
#include "stopwatch/core/probes.cuh"
#include "stopwatch/owners.cuh"
