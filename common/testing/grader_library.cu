// The grader, with only the layers of the library that it needs. This builds in half the time of
// the whole library, so the reader gets the first verdict sooner.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "grader.cu"
#include "stopwatch/core/device.cpp"
#include "stopwatch/core/driver.cpp"
#include "stopwatch/core/host.cpp"
#include "stopwatch/core/shared_library.cpp"
#include "stopwatch/core/text.cpp"
#include "stopwatch/timing/cupti_session.cpp"
#include "stopwatch/timing/cupti_tracer.cpp"
#include "stopwatch/timing/measure.cu"
#include "stopwatch/timing/measurement.cpp"
#include "stopwatch/timing/sampling.cu"
#include "stopwatch/timing/statistics.cpp"
#include "stopwatch/verify/guarded.cpp"
// NOLINTEND(bugprone-suspicious-include)
