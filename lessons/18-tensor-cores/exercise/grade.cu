// Grades exercise 18. It counts in the same way with and without a GPU, because on many GPUs the
// tensor cores are so slow that they hide these bank conflicts.
#include <array>
#include <set>

#include "../kernels/matmul.cuh"
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void multiply(const Matmul& job);
unsigned place_of(unsigned row, unsigned chunk);
unsigned slice_size();
}  // namespace exercise
namespace solution {
decltype(exercise::multiply) multiply;
decltype(exercise::place_of) place_of;
decltype(exercise::slice_size) slice_size;
}  // namespace solution

using Multiply = decltype(&solution::multiply);

// Small integers, so that every sum is exact.
std::vector<Number> integers(std::size_t count, std::uint64_t seed) {
  std::vector<Number> numbers(count);
  for (std::size_t i = 0; i < count; ++i)
    numbers[i] = static_cast<float>(Random<std::int8_t>{seed}(i) % 8);
  return numbers;
}

// C is one whole tile.
struct Product : testing::Trial<Number> {
  static constexpr std::size_t side = 128;

  explicit Product(std::size_t k)
      : Trial{.size = concat("K = ", k), .cols = side},
        a(integers(side * k, 1)),
        b(integers(side * k, 2)) {
    const std::vector<Number> x = a.to_host(), y = b.to_host();
    for (std::size_t i = 0; i < side * side; ++i) {
      float sum = 0;
      for (std::size_t j = 0; j < k; ++j) {
        sum += static_cast<float>(x[i / side * k + j]) * static_cast<float>(y[i % side * k + j]);
      }
      expected.emplace_back(sum);
    }
  }
  void launch(Multiply multiply, Number* c) const {
    multiply({a.data(), b.data(), c, side, side, a.size() / side});
  }

  DeviceArray<Number> a, b;
};

std::string layout_error(decltype(&solution::place_of) place_of, unsigned size) {
  std::set<unsigned> taken;
  for (unsigned row = 0; row < Product::side; ++row) {
    for (unsigned chunk = 0; chunk < 4; ++chunk) {
      const unsigned place = place_of(row, chunk);
      const std::string call = concat("index(", row, ", ", chunk, ") is ", place);
      if (place >= size) return concat(call, ", but `size` is ", size);
      if (!taken.insert(place).second) return call + ", which another chunk already has";
    }
  }
  return "";
}

// The extra passes to read one slice. A chunk covers 4 banks, so there are 8 groups of banks.
std::size_t bank_conflicts(decltype(&solution::place_of) place_of) {
  std::size_t conflicts = 0;
  for (unsigned chunk = 0; chunk < 4; ++chunk) {
    for (unsigned first = 0; first < Product::side; first += 8) {
      std::array<std::size_t, 8> uses{};
      for (unsigned row = first; row < first + 8; ++row) ++uses[place_of(row, chunk) % 8];
      conflicts += std::ranges::max(uses) - 1;
    }
  }
  return conflicts;
}

void judge(testing::Grader& grader) {
  if (const std::string reason = why_no_tensor_cores(); !reason.empty()) {
    throw std::runtime_error(reason + " Use the emulator: configure with -DSTOPWATCH_HOST_ONLY=ON");
  }
  const auto place_of = grader.pick(exercise::place_of, solution::place_of);
  const unsigned size = grader.pick(exercise::slice_size, solution::slice_size)();
  grader.require("a slice is smaller than in step 3",
                 size < Product::side * 8 ? "" : concat("`size` is ", size),
                 "Keep 4 chunks per row, and change only their places.");
  grader.require("each chunk has its own place", layout_error(place_of, size),
                 "Reorder the chunks within their row: the new chunk must also be from 0 to 3, and "
                 "differ for all four. Padding needs a larger `size`.");
  grader.require_right<Product>("correct results", std::vector<std::size_t>{64, 37},
                                grader.pick(exercise::multiply, solution::multiply),
                                "Change only `Layout`, and keep 4 chunks per row.");
  grader.require_counts(
      "one slice",
      {{.name = "bank conflicts of ldmatrix",
        .yours = bank_conflicts(place_of),
        .solution = bank_conflicts(solution::place_of),
        .hint =
            "ldmatrix reads the same chunk of 8 neighboring rows at once. Write down "
            "index(row, 0) % 8 for the rows 0 to 7. There is no conflict if all eight differ."}});
  grader.leave_to_gpu("what bank conflicts cost. Those of the stores are not counted");
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
