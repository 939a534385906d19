// A released include path.
#include "stopwatch/core/owners.cuh"
#include "stopwatch/device.cuh"
