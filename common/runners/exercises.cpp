// run-exercises CMAKE CONFIG cuda|emulator grade|list LESSON...
// The program behind exercise-NN and progress. It builds each grader itself, because only a run
// shows whether there is a GPU or the emulator has to be used.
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
  if (code == not_judged) return {code, "not judged: it needs a GPU", said};
  if (contains(said, "divergent code")) return {failed, "wrong: a barrier in divergent code", said};
  if (!contains(said, "Stopped")) {
    return {failed, "wrong: it ended early (" + std::to_string(code) + ")", said};
  }
  std::string hint;
  if (contains(said, "misaligned")) {
    hint = "\nHint: A vectorized access must start at a multiple of its own size.\n";
  } else if (contains(said, "buffer-overflow") || contains(said, "out of bounds") ||
             contains(said, "use-after-poison")) {
    hint = "\nHint: That thread went outside an array. Loads need a bounds check too.\n";
  }
  return {failed, "wrong: a sanitizer stopped it", said + hint, true};
}

Grade run_grader(const Build& build, const std::string& folder, const std::string& target) {
  const runners::Outcome built = build.make(target);
  if (built.code != 0) return {not_built, "does not compile", built.output};
  Grade grade = read_grade(runners::run({"./" + folder + "/" + target}));
  if (contains(built.output, "warning")) grade.details.insert(0, built.output);
  return grade;
}

Grade grade_lesson(const Build& build, const std::string& lesson) {
  const std::string grader = "grade-" + lesson.substr(0, lesson.find('-'));
  const auto on_emulator = [&] { return run_grader(build, "host", grader + "-on-host"); };
  if (!build.has_toolkit) {
    Grade grade = on_emulator();
    if (grade.code == not_built)
      grade.verdict += " for the emulator, which has only a part of CUDA";
    return grade;
  }

  Grade on_gpu = run_grader(build, "exercises", grader);
  if (on_gpu.code != passed && on_gpu.code != no_gpu) return on_gpu;
  Grade grade = on_emulator();
  // A GPU often allows a load just outside an array. The emulator's sanitizers do not.
  if (on_gpu.code == passed) return grade.stopped_by_sanitizer ? grade : on_gpu;

  grade.details.insert(0, "There is " + on_gpu.verdict + ".\n");
  if (grade.code != not_built) return grade;
  return {not_judged, "not judged: nvcc compiles it, but it uses CUDA that the emulator lacks",
          grade.details};
}

int grade_one(const Build& build, const std::string& lesson) {
  const Grade grade = grade_lesson(build, lesson);
  const bool fails = grade.code != passed && grade.code != not_judged;
  std::printf("%s", grade.details.c_str());
  if (fails) std::printf("Edit lessons/%s/exercise/exercise.cu, and try again.\n", lesson.c_str());
  std::printf("Verdict: %s\n", grade.verdict.c_str());
  return fails ? 1 : 0;
}

int list_all(const Build& build, const std::vector<std::string>& lessons) {
  int passes = 0, right_so_far = 0;
  for (const std::string& lesson : lessons) {
    const Grade grade = grade_lesson(build, lesson);
    std::printf("  %-24s%s\n", lesson.c_str(), grade.verdict.c_str());
    std::fflush(stdout);
    passes += grade.code == passed ? 1 : 0;
    right_so_far += grade.verdict.starts_with("right") ? 1 : 0;
  }
  std::printf("\n%d of %zu passed", passes, lessons.size());
  if (right_so_far > 0)
    std::printf(", and %d right as far as the emulator can judge", right_so_far);
  std::printf(". For a hint, build the target exercise-NN.\n");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6) return 2;
  const Build build(argv);
  std::puts("Building and grading. The first time takes longest.");
  std::fflush(stdout);
  // Together they build faster. If one fails, the grader's own build shows why.
  static_cast<void>(build.make("grader-libraries"));
  return argv[4] == std::string("list") ? list_all(build, {argv + 5, argv + argc})
                                        : grade_one(build, argv[5]);
}
