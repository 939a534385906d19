// One solution to exercise 04.
#include <algorithm>
#include <functional>
#include <vector>

namespace exercise {

// Each call of `old_us` or `new_us` launches that kernel once, and returns its time. You have 40
// calls in all. Returns how many times as fast the new kernel is.
double speedup(const std::function<double()>& old_us, const std::function<double()>& new_us) {
  for (int k = 0; k < 11; ++k) {  // Each kernel needs a warm-up of its own.
    old_us();
    new_us();
  }
  std::vector<double> ratios(9);
  for (double& ratio : ratios) {
    const double old_one = old_us();  // Two launches side by side meet nearly the same clock.
    ratio = old_one / new_us();
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];  // The median.
}

}  // namespace exercise
