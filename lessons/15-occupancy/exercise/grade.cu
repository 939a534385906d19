// Grades exercise 15.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
void apply_table(const unsigned* in, const float* table, unsigned entries, float* out,
                 std::size_t n);
}
namespace solution {
decltype(exercise::apply_table) apply_table;
}

using ApplyTable = decltype(&solution::apply_table);

struct Size {
  std::size_t n;
  unsigned entries;
};

std::vector<unsigned> indices_for(Size at) {
  std::vector<unsigned> indices = random_values<unsigned>(at.n, at.n);
  for (unsigned& index : indices) index %= at.entries;
  indices.back() = at.entries - 1;
  return indices;
}

struct Lookup : testing::Trial<float> {
  explicit Lookup(Size at) : Lookup(indices_for(at), random_values<float>(at.entries, at.n + 1)) {}
  Lookup(const std::vector<unsigned>& indices, const std::vector<float>& values)
      : Trial{.size = concat("n = ", indices.size(), ", ", values.size(), " entries")},
        in(indices),
        table(values),
        work{.bytes_read = in.bytes(), .bytes_written = in.bytes()} {
    for (const unsigned index : indices) expected.push_back(values[index]);
  }
  void launch(ApplyTable apply_table, float* out) const {
    apply_table(in.data(), table.data(), static_cast<unsigned>(table.size()), out, in.size());
  }

  DeviceArray<unsigned> in;
  DeviceArray<float> table;
  Work work;
};

void judge_speed(testing::Grader& grader, ApplyTable yours) {
  grader.race(Lookup(Size{large_working_set_bytes() / 16, 256}), yours, solution::apply_table,
              {.when_far = "How many SMs does your GPU have, and how many warps does each one get?",
               .when_near = "Ask the occupancy API how many of your blocks fit on one SM. Which "
                            "resource runs out first?",
               .near_percent = 15,
               .pass_percent = 85});
}

void judge_counts(testing::Grader& grader, ApplyTable yours) {
  constexpr std::size_t n = 1 << 22;
  const DeviceArray<unsigned> in(n);
  const DeviceArray<float> table(256), out(n);
  CUDA_CHECK(cudaMemsetAsync(in.data(), 0, in.bytes()));
  const auto call = [&](ApplyTable apply) { apply(in.data(), table.data(), 256, out.data(), n); };
  const std::string size = concat("n = ", n);
  grader.require_full_gpu(size, call, yours, solution::apply_table,
                          {.warps_per_sm = 24, .counts_shared_memory = true});
  const testing::Estimate mine = testing::estimate([&] { call(yours); });
  const testing::Estimate best = testing::estimate([&] { call(solution::apply_table); });
  grader.require_counts(
      size,
      {{.name = "sectors written",
        .yours = mine.stored_sectors,
        .solution = best.stored_sectors,
        .limit = n / 2,
        .minimum = n / 16,
        .hint = "Keep the accesses coalesced: neighboring threads write neighboring elements."},
       {.name = "load requests",
        .yours = mine.loads,
        .solution = best.loads,
        .limit = best.loads * 2,
        .hint =
            "Let the threads of a block fill the table together, and use it for many elements."}});
  grader.leave_to_gpu("the registers, the tail effect, and the time to fill the table");
}

void judge(testing::Grader& grader) {
  const auto yours = grader.pick(exercise::apply_table, solution::apply_table);
  std::vector<Size> sizes;
  for (const std::size_t n : {1, 255, 257, 1023, 1025, 10'007}) {
    for (const unsigned entries : {1, 257, 12'288}) sizes.push_back({n, entries});
  }
  grader.require_right<Lookup>(
      "correct results at edge-case sizes", sizes, yours,
      "Does the shared memory hold the whole table? Its size in a launch is in bytes.");
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
