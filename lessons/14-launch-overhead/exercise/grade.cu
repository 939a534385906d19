// Grades exercise 14.
#include "testing/grader.cuh"

using namespace stopwatch;

namespace exercise {
std::function<void()> prepare(unsigned* cells, unsigned* spare, std::size_t n, cudaStream_t stream);
}
namespace solution {
decltype(exercise::prepare) prepare;
}

using Prepare = decltype(&solution::prepare);

std::vector<unsigned> after_a_frame(std::vector<unsigned> cells) {
  const std::size_t n = cells.size();
  for (int step = 0; step < 100; ++step) {
    const std::vector<unsigned> old = cells;
    for (std::size_t i = 0; i < n; ++i)
      cells[i] = old[(i + n - 1) % n] + 3 * old[i] + 5 * old[(i + 1) % n];
  }
  return cells;
}

struct Ring {
  Ring(std::size_t count, Prepare prepare) : n(count), cells(n), spare(n) {
    testing::trying = concat("n = ", n);
    frame = prepare(cells.data(), spare.data(), n, stream);
    finish_launches();
  }

  // The values are set after prepare(), and they are different in each frame.
  std::string error() {
    for (const int number : {1, 2}) {
      const std::vector<unsigned> first = random_values<unsigned>(n, number);
      cells.start_from(first);
      finish_launches();
      frame();
      finish_launches();
      const std::string fault = cells.fault(after_a_frame(first)) + spare.guard_fault();
      if (!fault.empty()) return concat("at n = ", n, ", frame ", number, ": ", fault);
    }
    return "";
  }

  std::size_t n;
  GuardedOutput<unsigned> cells, spare;
  Stream stream;
  Launch frame;
};

constexpr const char* wrong_hint =
    "Launches do not run while they are captured. Does each call of your function launch all 100 "
    "steps? A fused kernel cannot wait for other blocks with __syncthreads().";
constexpr const char* synchronization_hint =
    "The stream already runs its kernels in order. The host does not need to wait between them.";
constexpr const char* graph_hint =
    "Capture all 100 steps in one graph, and instantiate it once, in prepare(). The function that "
    "you return should only launch it.";

void judge_speed(testing::Grader& grader, Prepare yours) {
  const std::size_t n = 16'384;
  grader.require(concat("correct results at n = ", n), Ring(n, yours).error(), wrong_hint);
  const auto time = [&](Prepare prepare) {
    const Ring ring(n, prepare);
    return measure_on_host([&] { ring.frame(), finish_launches(); }, {});
  };
  grader.require_speed(
      concat("n = ", n), time(yours), time(solution::prepare),
      {.when_far = concat(synchronization_hint, " ", graph_hint), .pass_percent = 85});
}

void judge_counts(testing::Grader& grader, Prepare yours) {
  const Ring my_ring(300, yours), best_ring(300, solution::prepare);
  my_ring.frame();  // An answer may create its graph in the first frame.
  const testing::Transfers mine = testing::count_transfers(my_ring.frame);
  const testing::Transfers best = testing::count_transfers(best_ring.frame);
  grader.require_counts("one frame", {{.name = "synchronizations",
                                       .yours = mine.synchronizations,
                                       .solution = best.synchronizations,
                                       .limit = 1,
                                       .hint = synchronization_hint},
                                      {.name = "launch calls",
                                       .yours = mine.launches,
                                       .solution = best.launches,
                                       .limit = 25,
                                       .minimum = 1,
                                       .hint = graph_hint}});

  // The problem is too small to fill a GPU, but it is too large for one block.
  const auto call = [](Prepare prepare) { Ring(16'384, prepare).frame(); };
  grader.require_full_gpu("n = 16384", call, yours, solution::prepare,
                          {.sms = 4, .warps_per_sm = 8});
  grader.leave_to_gpu("the launch overhead, and how long a fused kernel takes");
}

void judge(testing::Grader& grader) {
  const Prepare yours = grader.pick(exercise::prepare, solution::prepare);
  const auto error_at = [&](std::size_t n) { return Ring(n, yours).error(); };
  grader.require("correct results at edge-case sizes",
                 testing::first_fault<std::size_t>({1, 2, 255, 256, 257, 1031}, error_at),
                 wrong_hint);
  (testing::on_emulator ? judge_counts : judge_speed)(grader, yours);
}

int main(int argc, char** argv) { return testing::grade(argc, argv, judge); }
