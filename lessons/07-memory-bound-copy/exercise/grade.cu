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

struct Size {
  std::size_t n, offset = 0;
};

struct Images : testing::Trial<Pixel> {
  explicit Images(Size at)
      : Images(at, random_values<Pixel>(at.offset + at.n, 1),
               random_values<Pixel>(at.offset + at.n, 2)) {}
  Images(Size at, const std::vector<Pixel>& first, const std::vector<Pixel>& second)
      : a(first), b(second), work{.bytes_read = 2 * at.n, .bytes_written = at.n} {
    size = concat("n = ", at.n, at.offset == 0 ? "" : concat(", pointers + ", at.offset));
    offset = at.offset;
    expected.resize(at.n);
    for (std::size_t i = 0; i < at.n; ++i)
      expected[i] = (first[offset + i] + second[offset + i]) / 2;
  }
  void launch(decltype(&solution::blend) blend, Pixel* out) const {
    blend(a.data() + offset, b.data() + offset, out, expected.size());
  }

  DeviceArray<Pixel> a, b;
  Work work;
};

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::blend, solution::blend);
  std::vector<Size> aligned = {{1}, {2}, {100'003}}, shifted;
  for (std::size_t edge = 4; edge <= 32'768; edge *= 2)
    aligned.insert(aligned.end(), {{edge - 1}, {edge}, {edge + 1}});
  for (const std::size_t offset : {1, 4, 15, 16, 127}) {
    for (const std::size_t n : {1, 14, 17, 130, 4096, 10'007}) shifted.push_back({n, offset});
  }
  grader.require_right<Images>(
      "right at awkward sizes", aligned, yours,
      "A sum of two pixels needs nine bits, and none may spill into its neighbour.");
  grader.require_right<Images>("right with shifted pointers", shifted, yours,
                               "Who takes the pixels before the first boundary?");

  if (!grader.gpu_for("its speed")) return;
  grader.race(
      Images({large_working_set_bytes() / 4}), yours, solution::blend,
      {.when_far = "How many sectors does one warp's load touch? Put neighbouring threads on "
                   "neighbouring bytes.",
       .when_near = "The accesses are in order, but small. How many bytes can one load take?",
       .near_percent = 20});
  grader.race(
      Images({large_working_set_bytes() / 4, 1}), yours, solution::blend,
      {.when_far =
           "Take the pixels before a 128-byte boundary singly, and all the rest is aligned."});
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
