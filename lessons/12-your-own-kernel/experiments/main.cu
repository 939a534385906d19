// Lesson 12: how do I do all this to my own code?
// bench.cu runs the other files of this folder, which are recipes for other kinds of work.
#include "saxpy.cuh"

int main(int argc, char** argv) {
  return run({.name = "12-your-own-kernel",
              .question = "How do I do all this to my own code?",
              .size = "elements",
              .repeats = true,
              .cache = true},
             argc, argv, study_saxpy);
}
