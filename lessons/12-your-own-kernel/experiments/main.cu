// Lesson 12: how do I time my own kernel?
// bench.cu runs the other files in this folder, which are recipes for other kinds of work.
#include "saxpy.cuh"

int main(int argc, char** argv) {
  return run({.name = "12-your-own-kernel",
              .question = "How do I time my own kernel?",
              .size = "elements",
              .repeats = true,
              .cache = true},
             argc, argv, study_saxpy);
}
