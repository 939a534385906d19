// Grades exercise 07.
#include "testing/grader.cuh"

using namespace stopwatch;
using Pixel = std::uint8_t;

namespace exercise {
void blend(const Pixel* a, const Pixel* b, Pixel* out, std::size_t n);
}
namespace solution {
decltype(exercise::blend) blend;
}

using Blend = decltype(&solution::blend);

struct Size {
  std::size_t n, offset = 0;
  [[nodiscard]] std::string text() const {
    return concat("n = ", n, offset == 0 ? "" : concat(", pointers + ", offset));
  }
};

struct Images : testing::Trial<Pixel> {
  explicit Images(Size at)
      : Images(at, random_values<Pixel>(at.offset + at.n, 1),
               random_values<Pixel>(at.offset + at.n, 2)) {}
  Images(Size at, const std::vector<Pixel>& first, const std::vector<Pixel>& second)
      : a(first), b(second), work{.bytes_read = 2 * at.n, .bytes_written = at.n} {
    size = at.text();
    offset = at.offset;
    expected.resize(at.n);
    for (std::size_t i = 0; i < at.n; ++i)
      expected[i] = (first[offset + i] + second[offset + i]) / 2;
  }
  void launch(Blend blend, Pixel* out) const {
    blend(a.data() + offset, b.data() + offset, out, expected.size());
  }

  DeviceArray<Pixel> a, b;
  Work work;
};

constexpr const char* coalescing_hint =
    "How many sectors does one load of a warp touch? Neighboring threads should access neighboring "
    "bytes.";
constexpr const char* vectorizing_hint =
    "The accesses are coalesced, but each one is small. How many bytes can one vectorized load "
    "move?";
constexpr const char* alignment_hint =
    "Process the pixels before the first 128-byte boundary one at a time. All the other pixels are "
    "then aligned for vectorized accesses.";

void judge_speed(testing::Grader& grader, Blend yours) {
  grader.race(Images({large_working_set_bytes() / 4}), yours, solution::blend,
              {.when_far = coalescing_hint, .when_near = vectorizing_hint, .near_percent = 20});
  grader.race(Images({large_working_set_bytes() / 4, 1}), yours, solution::blend,
              {.when_far = alignment_hint});
}

// The limits allow two consecutive vectors per thread, which doubles the sectors, and 4-byte
// accesses, which need four times the requests.
void judge_counts(testing::Grader& grader, Blend yours) {
  constexpr std::size_t n = 1 << 24;
  const DeviceArray<Pixel> a(n + 1), b(n + 1), out(n + 1);
  const std::string whole_vectors =
      " The emulator counts a vector as one access only if you copy the whole vector at once.";
  for (const std::size_t offset : {0, 1}) {
    const std::string size = Size{n, offset}.text();
    const auto call = [&](Blend blend) {
      blend(a.data() + offset, b.data() + offset, out.data() + offset, n);
    };
    grader.require_full_gpu(size, call, yours, solution::blend);
    const testing::Estimate mine = testing::estimate([&] { call(yours); });
    const testing::Estimate best = testing::estimate([&] { call(solution::blend); });
    grader.require_counts(
        size, {{.name = "global memory sectors",
                .yours = mine.sectors,
                .solution = best.sectors,
                .limit = best.sectors * 5 / 2,
                .minimum = n / 32,
                .hint = (offset == 0 ? coalescing_hint : alignment_hint) + whole_vectors},
               {.name = "global memory requests",
                .yours = mine.requests,
                .solution = best.requests,
                .limit = 5 * best.requests,
                .hint = offset == 0 ? vectorizing_hint : alignment_hint},
               {.name = "threads",
                .yours = mine.threads,
                .solution = best.threads,
                .limit = n / 7,
                .hint = "Each thread has too few bytes in flight. Give it 16 pixels, and launch "
                        "only as many threads as that needs."}});
  }
}

void judge(testing::Grader& grader) {
  const Blend yours = grader.pick(exercise::blend, solution::blend);
  std::vector<Size> aligned = {{1}, {2}, {100'003}}, shifted;
  for (std::size_t edge = 4; edge <= 32'768; edge *= 2)
    aligned.insert(aligned.end(), {{edge - 1}, {edge}, {edge + 1}});
  for (const std::size_t offset : {1, 4, 15, 16, 127}) {
    for (const std::size_t n : {1, 14, 17, 130, 4096, 10'007}) shifted.push_back({n, offset});
  }
  grader.require_right<Images>("correct results at edge-case sizes", aligned, yours,
                               "The sum of two pixels needs nine bits. The ninth bit must not be "
                               "lost or carry into the next pixel.");
  grader.require_right<Images>(
      "correct results with unaligned pointers", shifted, yours,
      "Which threads process the pixels before the first aligned address?");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
