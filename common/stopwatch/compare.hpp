// A released include path.
#include "stopwatch/verify/compare.hpp"
