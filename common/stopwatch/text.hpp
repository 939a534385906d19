// A released include path.
#include "stopwatch/core/text.hpp"
