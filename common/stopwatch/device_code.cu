// Includes every .cu file of the library, so that one nvcc command can build it.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "stopwatch/study/limits.cu"
#include "stopwatch/study/study_memory.cu"
#include "stopwatch/study/tensor_cores.cu"
#include "stopwatch/timing/measure.cu"
#include "stopwatch/timing/sampling.cu"
// NOLINTEND(bugprone-suspicious-include)
