// Includes every .cpp file of the library, so that one nvcc command can build it.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "stopwatch/core/access.cpp"
#include "stopwatch/core/device.cpp"
#include "stopwatch/core/host.cpp"
#include "stopwatch/core/text.cpp"
#include "stopwatch/course/lesson.cpp"
#include "stopwatch/report/run_report.cpp"
#include "stopwatch/report/table.cpp"
#include "stopwatch/study/study.cpp"
#include "stopwatch/study/verdict.cpp"
#include "stopwatch/timing/measurement.cpp"
#include "stopwatch/timing/statistics.cpp"
// NOLINTEND(bugprone-suspicious-include)
