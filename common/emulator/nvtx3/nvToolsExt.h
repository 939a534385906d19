// NVTX ranges do nothing on the CPU emulator, because there is no profiler.
#pragma once

inline int nvtxRangePushA(const char* /*name*/) { return 0; }
inline int nvtxRangePop() { return 0; }
