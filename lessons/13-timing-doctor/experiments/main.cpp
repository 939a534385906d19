// Lesson 13: what did my program's timing really measure?
#include <algorithm>
#include <iostream>

#include "stopwatch/core/host.hpp"
#include "stopwatch/course/lesson.hpp"

using namespace stopwatch;

// Makes the example's mistakes with a CPU loop and a host clock.
void time_a_cpu_loop(Lesson& lesson) {
  const std::size_t n = 10'000'000;
  const std::vector<float> input(n, 3), expected(n, 9);
  std::vector<float> in, out;
  const auto prepare = [&] {
    in = std::vector<float>(input);
    out = std::vector<float>(n);
  };
  const auto square = [&] {
    std::ranges::transform(in, out.begin(), [](float x) { return x * x; });
  };
  const auto everything = [&] {
    prepare();
    square();
  };

  Table table = {.title = "What is between two readings of a host clock", .id = "cpu-loop"};
  const std::size_t repeats = lesson.repeats(3);
  table.add("allocation, copy and loop", sample(repeats, [&] { return wall_us(everything); }));
  table.add("the loop alone", sample(repeats, [&] { return wall_us(square); }));
  check_result("the CPU loop", out, expected);
  lesson.show(table);
}

#ifdef DOCTOR_CAN_TRACE
#include "commands.hpp"

// Returns the part of the doctor's output that follows `words`.
std::string after(const std::string& output, const std::string& words) {
  const std::size_t at = output.find(words);
  if (at == std::string::npos) throw std::runtime_error("the doctor traced too little: " + output);
  return output.substr(at + words.size());
}

// Returns the time in the first row of a table of the doctor's result file.
double first_time_us(const std::string& output, const std::string& table_id) {
  return std::stod(after(after(output, R"("table_id": ")" + table_id), R"("median_us": )"));
}

std::string first_finding(const std::string& output) {
  const std::string findings = after(output, R"("findings": )");
  if (findings.starts_with("[]")) return "";
  const std::string id = after(findings, R"("id": ")");
  return id.substr(0, id.find('"'));
}

// A program's name starts with its mistake, or with "correct".
void trace_small_programs(Lesson& lesson, Claim claim) {
  Table table = {.title = "What the timers read under the doctor", .id = "small-programs"};
  int right = 0;
  for (const std::string name :
       {"correct.one-launch", "first-launch.no-warm-up", "other-stream.kernel",
        "host-gap.before-the-launch", "no-sync.host-clock"}) {
    const std::string command = small_program(name, lesson.options().device);
    const std::string output =
        output_of(program("stopwatch-doctor") + "--json /dev/stdout -- " + command);
    const std::string finding = first_finding(output);
    if (name.starts_with(finding.empty() ? "correct." : finding + ".")) ++right;
    table.add(name, summarise({first_time_us(output, "pairs")}))
        .with("untraced, us", std::stod(output_of(command)))
        .with("kernel, us", first_time_us(output, "kernels"))
        .note = finding.empty() ? "no finding" : finding;
  }
  lesson.show(table);
  claim.held = std::cmp_equal(right, table.rows.size());
  claim.evidence = concat(right, " of ", table.rows.size(), " programs");
  lesson.claim(claim);
}
#endif

void run_experiments(Lesson& lesson) {
  time_a_cpu_loop(lesson);
  if (!lesson.gpu_for("small programs, with and without the doctor")) return;
  Claim claim = {
      .text = "The doctor names each mistake, and reports nothing for a correct program.",
      .id = "names-mistakes"};
#ifdef DOCTOR_CAN_TRACE
  trace_small_programs(lesson, claim);
#else
  claim.unless = "the doctor needs Linux and CUPTI";
  lesson.claim(claim);
#endif
}

// A word that is not the value of a flag is the name of a program.
bool names_a_program(const std::vector<std::string>& arguments) {
  bool is_value = false;
  for (const std::string& word : arguments) {
    if (word == "--" || (!is_value && !word.starts_with("-"))) return true;
    is_value = word.starts_with("--") && word != "--strict" && word.find('=') == std::string::npos;
  }
  return false;
}

int main(int argc, char** argv) {
  const int code = run({.name = "13-timing-doctor",
                        .question = "What did my program's timing really measure?",
                        .repeats = true},
                       argc, argv, run_experiments);
  if (names_a_program({argv + 1, argv + argc})) {  // run() has rejected such a command line.
    std::cerr << "To examine a program, run the doctor: stopwatch-doctor -- PROGRAM\n";
  }
  return code;
}
