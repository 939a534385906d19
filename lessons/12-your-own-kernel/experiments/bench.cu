// Runs lesson 12's recipes, and says whether each meets the limit that it was written to meet.
#include "library_call.cuh"
#include "much_arithmetic.cuh"
#include "several_launches.cuh"
#include "several_outputs.cuh"

void expect(Lesson& lesson, const Table& table, const std::string& name, const std::string& limit) {
  lesson.claim({.text = concat("The limit of '", name, "' is found to be ", limit, "."),
                .held = table[name].note == limit,
                .evidence = concat(table[name].note, ", at ", table.size),
                .otherwise = "The goal was set for another card.",
                .id = table.id + "-limit"});
}

void bench(Lesson& lesson) {
  if (!lesson.gpu_for("the recipes, and their verdicts")) return;
  several_outputs(lesson, usual_count(lesson, 13));
  expect(lesson, several_launches(lesson, 1000), "50 launches", "launch");
  expect(lesson, much_arithmetic(lesson, usual_count(lesson, 128)), "newton", "arithmetic");
  expect(lesson, library_call(lesson, usual_count(lesson, 4)), "cublas", "memory");
}

int main(int argc, char** argv) {
  return run({.name = "bench-12",
              .question = "Do the recipes get the right verdicts?",
              .size = "elements"},
             argc, argv, bench);
}
