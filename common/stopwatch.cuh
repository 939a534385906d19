// The whole library, on top of timer.cuh. docs/helper.md describes it.
#pragma once

#include "stopwatch/core/access.hpp"
#include "stopwatch/core/probes.cuh"
#include "stopwatch/course/lesson.hpp"
#include "stopwatch/report/timeline.hpp"
#include "stopwatch/study/study.cuh"
#include "stopwatch/verify/verify.cuh"
