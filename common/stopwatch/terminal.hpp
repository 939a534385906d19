// A released include path.
#include "stopwatch/report/terminal.hpp"
