// The same kernel again. This file alone is compiled with -G, which turns the optimizer off.
#include "../../kernels.cuh"

void launch_debug_fold(const unsigned* in, unsigned* sums, std::size_t n) {
  launch_fold(in, sums, n);
}

bool debug_fold_has_g() {
#ifdef __CUDACC_DEBUG__
  return true;
#else
  return false;
#endif
}
