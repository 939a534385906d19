// run-exercises CMAKE CONFIG cuda|emulator grade|list LESSON...
// Implements the targets exercise-NN and progress. It builds each grader itself, because it must
// run the GPU grader to learn whether there is a GPU. If there is none, it uses the CPU emulator.
#include "process.hpp"

namespace {

using runners::Build, runners::contains;

constexpr int passed = 0, failed = 1, no_gpu = 3, not_judged = 77, not_built = -1;

struct Grade {
  int code;
  std::string verdict, details;
  bool stopped_by_sanitizer = false;
};

Grade read_grade(const runners::Outcome& run) {
  const auto& [code, said] = run;
  if (const std::size_t at = said.rfind("Verdict: "); at != std::string::npos) {
    const std::string line = said.substr(at, said.find('\n', at) - at);
    return {code, line.substr(line.find(' ') + 1), said.substr(0, at)};
  }
  if (code == not_judged) return {code, "needs a GPU: the CPU emulator cannot run this code", said};
  if (contains(said, "divergent code")) return {failed, "wrong: a barrier in divergent code", said};
  if (!contains(said, "Stopped")) {
    return {failed, "wrong: the program ended early, with exit code " + std::to_string(code), said};
  }
  std::string hint;
  if (contains(said, "misaligned")) {
    hint = "\nHint: A vectorized access must start at a multiple of its own size.\n";
  } else if (contains(said, "use-after-poison")) {
    hint = "\nHint: Is the dynamic shared memory large enough? Its size in a launch is in bytes.\n";
  } else if (contains(said, "buffer-overflow") || contains(said, "out of bounds")) {
    hint =
        "\nHint: That thread accessed memory outside an array. Is the array large enough?\n"
        "      Loads need a bounds check too.\n";
  } else if (contains(said, "integer overflow")) {
    hint = "\nHint: The value is too large for its type. Use std::size_t for sizes.\n";
  }
  return {failed, "wrong: the emulator found an error", said + hint, true};
}

std::string grader_of(const std::string& lesson) {
  return "grade-" + lesson.substr(0, lesson.find('-'));
}

Grade run_grader(const Build& build, const std::string& folder, const std::string& target) {
  const runners::Outcome built = build.make(target);
  if (built.code != 0) return {not_built, "does not compile", built.output};
  Grade grade = read_grade(runners::run({"./" + folder + "/" + target}));
  if (contains(built.output, "warning")) grade.details.insert(0, built.output);
  return grade;
}

Grade grade_on_emulator(const Build& build, const std::string& lesson) {
  return run_grader(build, "host", grader_of(lesson) + "-on-host");
}

// A time does not show why an answer is slow, so its hint is a guess. A count shows the cause.
Grade with_counted_cause(Grade slow, const Grade& counted) {
  if (!counted.verdict.starts_with("too many")) return slow;
  slow.details = slow.details.substr(0, slow.details.rfind("Hint: ")) +
                 "The CPU emulator, which models a T4, counted " + counted.verdict + ".\n" +
                 counted.details.substr(counted.details.rfind("Hint: "));
  return slow;
}

Grade grade_lesson(const Build& build, const std::string& lesson) {
  if (!build.has_toolkit) {
    Grade grade = grade_on_emulator(build, lesson);
    if (grade.code == not_built)
      grade.verdict +=
          ". If the code is valid CUDA, see docs/checks.md for what the emulator supports";
    return grade;
  }

  Grade on_gpu = run_grader(build, "exercises", grader_of(lesson));
  if (on_gpu.code != passed && on_gpu.code != no_gpu) return on_gpu;
  Grade grade = grade_on_emulator(build, lesson);
  // A GPU often does not detect a load just outside an array. The emulator's sanitizers do.
  if (on_gpu.code == passed) return grade.stopped_by_sanitizer ? grade : on_gpu;

  grade.details.insert(0, "There is " + on_gpu.verdict + ".\n");
  if (grade.code != not_built) return grade;
  return {not_judged,
          "needs a GPU: nvcc compiles this code, but the CPU emulator does not support it",
          grade.details};
}

int grade_one(const Build& build, const std::string& lesson) {
  Grade grade = grade_lesson(build, lesson);
  if (grade.verdict.starts_with("too slow")) {
    grade = with_counted_cause(grade, grade_on_emulator(build, lesson));
  }
  const bool fails = grade.code != passed && grade.code != not_judged;
  std::printf("%s", grade.details.c_str());
  if (fails) std::printf("Edit lessons/%s/exercise/exercise.cu, and try again.\n", lesson.c_str());
  std::printf("Verdict: %s\n", grade.verdict.c_str());
  return fails ? 1 : 0;
}

int list_all(const Build& build, const std::vector<std::string>& lessons) {
  int passes = 0, emulated_passes = 0, unjudged = 0;
  for (const std::string& lesson : lessons) {
    const Grade grade = grade_lesson(build, lesson);
    std::printf("  %-25s %s\n", lesson.c_str(), grade.verdict.c_str());
    std::fflush(stdout);
    passes += grade.code == passed ? 1 : 0;
    emulated_passes += grade.code == passed && contains(grade.verdict, "emulator") ? 1 : 0;
    unjudged += grade.code == not_judged ? 1 : 0;
  }
  std::printf("\n%d of %zu passed", passes, lessons.size());
  if (emulated_passes > 0) std::printf(" (%d on the CPU emulator)", emulated_passes);
  if (unjudged > 0) std::printf(", and %d cannot be judged without a GPU", unjudged);
  std::printf(".\nFor a hint, build the target exercise-NN.\n");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6) return 2;
  const Build build(argv);
  std::puts("Building and grading. The first build takes the longest.");
  std::fflush(stdout);
  // The libraries build faster together. If one fails, the grader's own build shows the error.
  static_cast<void>(build.make("grader-libraries"));
  return argv[4] == std::string("list") ? list_all(build, {argv + 5, argv + argc})
                                        : grade_one(build, argv[5]);
}
