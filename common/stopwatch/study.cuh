// A released include path.
#include "stopwatch/course/lesson.hpp"
#include "stopwatch/study/study.cuh"
