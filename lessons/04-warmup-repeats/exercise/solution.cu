// One solution to exercise 04.
#include <algorithm>
#include <functional>
#include <vector>

namespace exercise {

// Each call of `old_us` or `new_us` launches that kernel once, and returns its time. You may make
// 40 calls in total. Returns the speedup: the old kernel's time divided by the new kernel's time.
double speedup(const std::function<double()>& old_us, const std::function<double()>& new_us) {
  for (int k = 0; k < 11; ++k) {  // Each kernel needs its own warm-up.
    old_us();
    new_us();
  }
  std::vector<double> ratios(9);
  for (double& ratio : ratios) {
    const double old_one = old_us();  // Consecutive launches run at nearly the same clock speed.
    ratio = old_one / new_us();
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];  // The median.
}

}  // namespace exercise
