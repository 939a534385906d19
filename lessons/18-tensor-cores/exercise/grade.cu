// Grades exercise 18.
#include "../kernels/matmul.cuh"
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void multiply(const Matmul& job);
}
namespace solution {
decltype(exercise::multiply) multiply;
}

using Multiply = decltype(&solution::multiply);

struct Sides {
  std::size_t m, n, k;
};

// Small integers, so that every sum is exact. The rows repeat, so that the reference is quick.
constexpr std::size_t period = 131;
float value(std::size_t row, std::size_t col, std::uint64_t seed) {
  return static_cast<float>(Random<std::int8_t>{seed}(col * period + row % period) % 8);
}

std::vector<Number> matrix(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  std::vector<Number> numbers(rows * cols);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = value(i / cols, i % cols, seed);
  return numbers;
}

struct Product : testing::Trial<Number> {
  explicit Product(Sides at)
      : Trial{.size = concat(at.m, "x", at.n, "x", at.k), .cols = at.n},
        sides(at),
        a(matrix(at.m, at.k, 1)),
        b(matrix(at.n, at.k, 2)),
        work{.operations = 2 * at.m * at.n * at.k} {
    for (std::size_t i = 0; i < at.m * at.n; ++i) {
      const std::size_t row = i / at.n, col = i % at.n, first = row % period * at.n + col % period;
      float sum = first < i ? static_cast<float>(expected[first]) : 0;
      for (std::size_t k = 0; first == i && k < at.k; ++k)
        sum += value(row, k, 1) * value(col, k, 2);
      expected.emplace_back(sum);
    }
  }
  void launch(Multiply multiply, Number* c) const {
    multiply({a.data(), b.data(), c, sides.m, sides.n, sides.k});
  }

  Sides sides;
  DeviceArray<Number> a, b;
  Work work;
};

constexpr const char* banks_hint =
    "ldmatrix reads the same chunk of 8 neighboring rows at once. Write down index(row, 0) % 8 for "
    "the rows 0 to 7. There is no conflict if these eight numbers all differ.";

void judge(testing::Grader& grader) {
  if (const std::string reason = why_no_tensor_cores(); !reason.empty()) {
    throw std::runtime_error(reason + " Use the emulator: cmake --workflow --preset host");
  }
  const Multiply yours = grader.pick(exercise::multiply, solution::multiply);
  grader.require_right<Product>("correct results", std::vector<Sides>{{128, 128, 32}, {33, 9, 77}},
                                yours, "Each chunk needs a place of its own, below `size`.");
  if (!testing::on_emulator) {
    grader.race(Product({2048, 2048, 2048}), yours, solution::multiply, {.when_far = banks_hint});
    return;
  }
  const Product product({128, 128, 64});
  const testing::Accesses mine = grader.count_accesses(product, yours);
  const testing::Accesses best = grader.count_accesses(product, solution::multiply);
  // Padding is a good answer too. It can leave a few conflicts in the stores.
  grader.require_counts(product.size, {{.name = "shared memory bank conflicts",
                                        .yours = mine.bank_conflicts,
                                        .solution = best.bank_conflicts,
                                        .limit = 256,
                                        .hint = banks_hint}});
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
