// Calls that synchronize without saying so, and undo the overlap.
#pragma once

#include "stopwatch.cuh"
#include "support/two_jobs.cuh"

using namespace stopwatch;

inline void undo_the_overlap(Lesson& lesson) {
  const DeviceArray<int> on_gpu(std::vector{42});
  const PinnedArray<int> pinned(1);
  int pageable = 0;
  const auto copy_back = [&](int* to) {
    CUDA_CHECK(cudaMemcpyAsync(to, on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  };

  Table table{.title = "The same two jobs, by what the host calls between them",
              .id = "calls-between"};
  const auto add = [&](const std::string& name, const Launch& between) {
    table.add(name,
              sample(lesson.repeats(usual_repeats), [&] { return overlap(between).wait.end_us; }));
  };
  add("nothing", carry_on);
  add("cudaDeviceSynchronize", wait_for_gpu);
  add("cudaMemcpy", [&] {
    CUDA_CHECK(cudaMemcpy(pinned.data(), on_gpu.data(), sizeof(int), cudaMemcpyDeviceToHost));
  });
  add("cudaMemcpyAsync, pageable", [&] { copy_back(&pageable); });
  add("cudaMemcpyAsync, pinned", [&] { copy_back(pinned.data()); });
  add("cudaMalloc and cudaFree", [] { const DeviceArray<int> scratch(1); });
  lesson.show(table);

  lesson.claim({
      .text = "With the wait after both jobs, they take as long as the longer one.",
      .held = overlapped(table.us("nothing")) && !overlapped(table.us("cudaDeviceSynchronize")),
      .evidence = table.versus("nothing", "cudaDeviceSynchronize"),
      .otherwise = "Launches block (CUDA_LAUNCH_BLOCKING=1), or the driver held the launch back.",
      .id = "overlap-takes-the-longer",
  });
  lesson.claim({
      .text = "cudaMemcpy and cudaFree wait for the kernel, and so undo the overlap.",
      .held =
          !overlapped(table.us("cudaMemcpy")) && !overlapped(table.us("cudaMalloc and cudaFree")),
      .evidence = table.versus("cudaMemcpy", "nothing") + "; " +
                  table.versus("cudaMalloc and cudaFree", "nothing"),
      .otherwise = "cudaFree is allowed to wait, but need not.",
      .id = "memcpy-and-free-wait",
  });
  lesson.claim({
      .text = "An async copy back is asynchronous only into pinned memory.",
      .held = overlapped(table.us("cudaMemcpyAsync, pinned")) &&
              !overlapped(table.us("cudaMemcpyAsync, pageable")),
      .evidence = table.versus("cudaMemcpyAsync, pinned", "cudaMemcpyAsync, pageable"),
      .otherwise = "Launches block, or this GPU reaches pageable memory directly.",
      .id = "async-needs-pinned",
  });
}
