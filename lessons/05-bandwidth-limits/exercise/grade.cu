// Grades exercise 05.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes);
}
namespace solution {
decltype(exercise::memory_gbps) memory_gbps;
}

// An invented GPU, so that its true bandwidth is known.
struct Gpu {
  std::string what, hint;
  double gbps;
  std::size_t free_bytes;
  std::size_t l2_bytes = 0;  // Data that fits in the L2 cache moves three times as fast.
  double latency_us = 0;

  [[nodiscard]] double saxpy_us(std::size_t n) const {
    const double bytes = 12.0 * static_cast<double>(n);
    return latency_us + bytes / (8 * n <= l2_bytes ? 3 * gbps : gbps) / 1e3;
  }
};

constexpr std::size_t mib = 1 << 20;
const std::vector<Gpu> gpus = {
    {.what = "no cache and no latency",
     .hint = "Count every byte that is read or written. One GB is 10^9 bytes.",
     .gbps = 100,
     .free_bytes = 256 * mib},
    {.what = "an L2 cache of 64 MiB",
     .hint = "You may have measured the bandwidth of the L2 cache. How large must x and y be so "
             "that they do not fit in it?",
     .gbps = 900,
     .free_bytes = 1024 * mib,
     .l2_bytes = 64 * mib},
    {.what = "24 GiB of free memory",
     .hint = "These sizes do not fit in an int. Use std::size_t.",
     .gbps = 3000,
     .free_bytes = mib * 24 * 1024},
    {.what = "little memory, high latency",
     .hint = "No size that fits is large enough to hide the latency. To remove it, subtract the "
             "times of two sizes. Both must be larger than the L2 cache.",
     .gbps = 50,
     .free_bytes = 64 * mib,
     .l2_bytes = 8 * mib,
     .latency_us = 400}};

// read_us(length) returns the time that is reported for a launch of that length.
void try_gpus(testing::Grader& grader, const std::string& how, double (*read_us)(double)) {
  const auto yours = grader.pick(exercise::memory_gbps, solution::memory_gbps);
  for (const Gpu& gpu : gpus) {
    const auto saxpy_us = [&](std::size_t n) {
      if (n > gpu.free_bytes / 8) {
        grader.require(
            how + gpu.what,
            concat("two arrays of ", n, " floats do not fit in ", bytes_text(gpu.free_bytes)),
            "x and y each need 4 * n bytes. If n looks absurd, an int has overflowed.");
      }
      return read_us(gpu.saxpy_us(n));
    };
    grader.require_near(
        how + gpu.what,
        [&] { return testing::Reading{yours(saxpy_us, gpu.free_bytes), gpu.gbps, " GB/s", 3}; },
        gpu.hint);
  }
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  try_gpus(grader, "exact times, ", [](double us) { return us; });
  try_gpus(grader, "timed kernels, ", testing::read_known_work_us);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
