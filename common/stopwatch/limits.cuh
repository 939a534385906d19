// A released include path.
#include "stopwatch/study/limits.cuh"
