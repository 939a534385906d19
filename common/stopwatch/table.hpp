// A released include path.
#include "stopwatch/report/table.hpp"
