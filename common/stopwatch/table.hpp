// This include path is kept so that existing programs still compile.
#include "stopwatch/report/table.hpp"
