// Lesson 03: can the CPU work while the GPU does?
// A launch only queues the kernel. What matters is where the host next waits.
#include "chunks.cuh"
#include "default_stream.cuh"
#include "hidden_waits.cuh"
#include "host_only.cuh"
#include "timelines.cuh"

void run_experiments(Lesson& lesson) {
  if (const auto size = lesson.options().size; size && lesson.has_gpu()) {
    require_device_memory(*size * sizeof(std::uint32_t));  // Says so now, not after the rest.
  }
  start_work_wait(lesson);
  if (lesson.gpu_for("timelines of a kernel beside host work")) draw_timelines(lesson);
  if (lesson.gpu_for("calls that undo the overlap")) undo_the_overlap(lesson);
  if (lesson.gpu_for("streams and the default stream")) share_the_gpu(lesson);
  if (lesson.gpu_for("copies beside kernels, pageable and pinned")) overlap_copies(lesson);
}

int main(int argc, char** argv) {
  return run({.name = "03-async-overlap",
              .question = "Can the CPU work while the GPU does?",
              .size = "4-byte elements in the chunked job",
              .repeats = true},
             argc, argv, run_experiments);
}
