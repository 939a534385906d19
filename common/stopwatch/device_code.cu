// Includes every .cu file of the library, so that one nvcc command can build it.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "stopwatch/study/limits.cu"
#include "stopwatch/timing/measure.cu"
// NOLINTEND(bugprone-suspicious-include)
