// The doctor's goals: the time and the memory that it adds to a program.
#include <map>

#include "stopwatch/core/host.hpp"
#include "stopwatch/course/goals.hpp"

using namespace stopwatch;

#ifdef DOCTOR_CAN_TRACE
#include "commands.hpp"

// Runs the program alone and with the doctor, in turns. It prints the time of its own loop.
Table compare(Lesson& lesson, const std::string& name, const std::string& title) {
  const std::string alone = small_program(name, lesson.options().device);
  std::map<std::string, std::vector<double>> us;
  for (int i = 0; i < 3; ++i) {
    for (const std::string way : {"alone", "doctor"}) {
      const std::string command = way == "alone" ? alone : program("stopwatch-doctor") + alone;
      const auto run = [&] { us["its loop, " + way].push_back(std::stod(output_of(command))); };
      us["the whole run, " + way].push_back(wall_us(run));
    }
  }
  Table table = {.title = title, .id = name};
  for (const auto& [row, samples] : us) table.add(row, summarise(samples));
  lesson.show(table);
  return table;
}

void measure_the_doctor(Lesson& lesson) {
  const Table reads = compare(lesson, "ten-million-reads", "Ten million reads of the clock");
  const double added_us = (reads.us("its loop, doctor") - reads.us("its loop, alone")) / 1e7;
  lesson.claim({.text = "A read of the clock takes less than 1 us longer.",
                .held = added_us < 1,
                .evidence = time_text(added_us) + " longer",
                .id = "clock"});
  const Table launches = compare(lesson, "million-launches", "A million launches");
  lesson.claim({.text = "A million launches take at most 1.5 times as long.",
                .held = launches.us("its loop, doctor") <= 1.5 * launches.us("its loop, alone"),
                .evidence = launches.versus("its loop, doctor", "its loop, alone"),
                .id = "launches"});
  lesson.claim(
      {.text = "With its analysis, the doctor takes at most twice the program's own time.",
       .held = launches.us("the whole run, doctor") <= 2 * launches.us("the whole run, alone"),
       .evidence = launches.versus("the whole run, doctor", "the whole run, alone"),
       .id = "time"});
  lesson.claim({.text = "Neither the traced program nor the analysis needs 200 MB of memory.",
                .held = peak_megabytes() < 200,
                .evidence = concat("the larger one needs ", fixed(peak_megabytes(), 0), " MB"),
                .id = "memory"});
}
#endif

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("two programs, with and without the doctor")) return;
#ifdef DOCTOR_CAN_TRACE
  measure_the_doctor(lesson);
#else
  lesson.say("Skipped: the doctor needs Linux and CUPTI.");
#endif
}

int main(int argc, char** argv) {
  return run_bench({.name = "bench-13", .question = "How much does the doctor slow a program?"},
                   argc, argv, bench);
}
