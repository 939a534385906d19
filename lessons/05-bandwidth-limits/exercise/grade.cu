// Grades exercise 05.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
double memory_gbps(const std::function<double(std::size_t)>& saxpy_us, std::size_t free_bytes);
}
namespace solution {
decltype(exercise::memory_gbps) memory_gbps;
}

// A made-up GPU, so that its true rate is known.
struct Card {
  std::string what, hint;
  double gbps;
  std::size_t free_bytes;
  std::size_t l2_bytes = 0;  // What fits in it goes three times as fast.
  double fixed_us = 0;

  [[nodiscard]] double saxpy_us(std::size_t n) const {
    if (n > free_bytes / 8) {
      throw std::runtime_error(
          concat("x and y do not fit: ", n, " floats each, in ", bytes_text(free_bytes)));
    }
    return fixed_us + 12.0 * static_cast<double>(n) / (8 * n <= l2_bytes ? 3 * gbps : gbps) / 1e3;
  }
};

constexpr std::size_t mib = 1 << 20;
const std::vector<Card> cards = {
    {.what = "no cache and no fixed cost",
     .hint = "Count every byte that is read or written, and a GB as 10^9 of them.",
     .gbps = 100,
     .free_bytes = 256 * mib},
    {.what = "an L2 of 64 MiB",
     .hint = "That is the cache's rate. How large must x and y be to leave it?",
     .gbps = 900,
     .free_bytes = 1024 * mib,
     .l2_bytes = 64 * mib},
    {.what = "24 GiB free",
     .hint = "How many bytes can an int count?",
     .gbps = 3000,
     .free_bytes = mib * 24 * 1024},
    {.what = "little memory and slow launches",
     .hint =
         "No size here is large enough to hide the fixed cost. Which two readings would cancel it?",
     .gbps = 50,
     .free_bytes = 64 * mib,
     .l2_bytes = 8 * mib,
     .fixed_us = 400}};

// read_us(length) is what a launch of that length reads.
void try_cards(testing::Grader& grader, const std::string& how, double (*read_us)(double)) {
  const auto yours = grader.pick(exercise::memory_gbps, solution::memory_gbps);
  for (const Card& card : cards) {
    const auto saxpy_us = [&](std::size_t n) { return read_us(card.saxpy_us(n)); };
    grader.require_near(
        how + card.what,
        [&] { return testing::Reading{yours(saxpy_us, card.free_bytes), card.gbps, " GB/s", 3}; },
        card.hint);
  }
}

void judge(testing::Grader& grader) {
  try_cards(grader, "on paper, ", [](double us) { return us; });
  if (!grader.gpu_for("the same with real launches of those lengths")) return;
  try_cards(grader, "launched, ", testing::read_known_work_us);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
