// A released include path.
#include "stopwatch/report/timeline.hpp"
