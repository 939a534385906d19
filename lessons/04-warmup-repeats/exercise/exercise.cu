// Exercise 04: compare two kernels fairly.
// The lesson's README.md describes the task.
#include <algorithm>
#include <functional>
#include <vector>

namespace exercise {

// Each call of `old_us` or `new_us` launches that kernel once, and returns its time. You may make
// 40 calls in total. Returns the speedup: the old kernel's time divided by the new kernel's time.
double speedup(const std::function<double()>& old_us, const std::function<double()>& new_us) {
  double old_total = 0, new_total = 0;
  for (int k = 0; k < 20; ++k) old_total += old_us();
  for (int k = 0; k < 20; ++k) new_total += new_us();
  return old_total / new_total;
}

}  // namespace exercise
