// Includes the whole library, which builds on timer.cuh. See docs/helper.md.
#pragma once

#include "stopwatch/core/access.hpp"
#include "stopwatch/core/probes.cuh"
#include "stopwatch/course/lesson.hpp"
#include "stopwatch/report/timeline.hpp"
#include "stopwatch/study/study.cuh"
#include "stopwatch/verify/verify.cuh"
