// Grades exercise 13.
#include "testing/grader.cuh"

using namespace stopwatch;
using Filter = std::function<void(float*, std::size_t, cudaStream_t)>;

namespace exercise {
double time_filter_us(std::vector<float>& samples, const Filter& launch_filter,
                      const Launch& show_status);
}
namespace solution {
decltype(exercise::time_filter_us) time_filter_us;
}

__global__ void add_one_to_last(float* samples, std::size_t n) { samples[n - 1] += 1; }

Filter filter_that_takes(double us) {
  return [us](float* samples, std::size_t n, cudaStream_t stream) {
    testing::launch_known_work(us, stream);
    add_one_to_last<<<1, 1, 0, stream>>>(samples, n);
  };
}

void judge(testing::Grader& grader) {
  grader.use_clock();
  const auto yours = grader.pick(exercise::time_filter_us, solution::time_filter_us);
  const DeviceBuffer<float> one(std::vector<float>{0});
  filter_that_takes(0)(one.data(), 1, nullptr);  // The warm-up.
  finish_launches();

  // A long kernel hides a `show_status` that follows the launch. Real noise is too large for a
  // short one.
  std::vector<double> lengths_us = {5000, 9000};
  if (testing::on_emulator) lengths_us.push_back(1000);
  for (const double kernel_us : lengths_us) {
    const auto read = [&] {
      std::vector<float> samples(1 << 23, 41);
      int shown = 0;
      const double us = yours(samples, filter_that_takes(kernel_us), [&] {
        ++shown;
        keep_busy(3000);
      });
      if (samples.empty() || samples.back() != 42 || shown != 1) {
        grader.require(
            "the function still does its job",
            "the samples were not filtered exactly once, or `show_status` did not run once",
            "Move the steps, but do each of them exactly once. The kernel needs no warm-up.");
      }
      if (testing::on_emulator && us < kernel_us / 100) {
        grader.require("the time includes the kernel", concat("got ", three_digits(us), " us"),
                       "Record both events in the stream that runs the kernel. A host clock must "
                       "wait for that stream before it stops. Is the result in microseconds?");
      }
      return testing::Reading{us, kernel_us, " us"};
    };
    grader.require_near(concat("a kernel of ", time_text(kernel_us)), read,
                        "Only the kernel may be between the events, and in their stream. The "
                        "doctor shows what else is there.");
  }
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
