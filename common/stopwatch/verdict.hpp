// A released include path.
#include "stopwatch/study/verdict.hpp"
