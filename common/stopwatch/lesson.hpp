// A released include path.
#include "stopwatch/course/lesson.hpp"
