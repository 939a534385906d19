// A count of bytes overflows an int.
#pragma once

#include "stopwatch.cuh"
#include "support/workload.cuh"

using namespace stopwatch;

// Converts the same array again and again, until more bytes have moved than an int can count.
inline void count_in_64_bits(Lesson& lesson) {
  constexpr std::size_t n = 1 << 24, passes = 26;
  const std::vector<std::int8_t> in = random_values<std::int8_t>(n, Chars{}.seed);
  std::vector<float> out(n);
  const Launch pass = [&] { std::copy(in.begin(), in.end(), out.begin()); };
  const Measurement once = measure_on_host(pass, work_of(n), {.repeats = 3},
                                           matches_on_host(std::span(out), Converted{}));
  const double us = wall_us([&] {
    for (std::size_t k = 0; k < passes; ++k) pass();
  });

  const std::uint64_t bytes = work_of(passes * n).bytes();
  const double right_gbps = static_cast<double>(bytes) / us / 1e3;
  const double wrong_gbps = static_cast<int>(bytes) / us / 1e3;
  const auto is_near_one_pass = [&](double gbps) {
    return gbps > once.gbps() / 2 && gbps < 2 * once.gbps();
  };
  lesson.claim({
      .text = "Beyond 2 GiB of traffic, only a 64-bit count of bytes gives the right bandwidth.",
      .held = is_near_one_pass(right_gbps) && !is_near_one_pass(wrong_gbps),
      .evidence = concat("one pass on the CPU runs at ", three_digits(once.gbps()), " GB/s; ",
                         passes, " passes give ", three_digits(right_gbps),
                         " counted in 64 bits, and ", three_digits(wrong_gbps), " in an int"),
      .otherwise = "Something else was using the CPU.",
      .id = "count-needs-64-bits",
  });
}
