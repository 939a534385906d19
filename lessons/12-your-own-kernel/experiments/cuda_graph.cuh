// A recipe: a CUDA graph.
#pragma once

#include "several_launches.cuh"

// Capture and instantiate the graph once, outside the candidate. Time only cudaGraphLaunch.
inline Table cuda_graph(Lesson& lesson, std::size_t n) {
  const Work work{.bytes_read = 4 * n, .bytes_written = 4 * n};
  Study study(lesson,
              {.title = "A CUDA graph", .size = concat(n), .work = work, .id = "cuda-graph"});
  int* values = study.in_place("values", std::vector<int>(n, 1), std::vector<int>(n, 51));
  const Stream stream(cudaStreamNonBlocking);
  const Launch fifty_launches = [&] {
    for (int k = 0; k < 50; ++k) add<<<blocks_for(n, 256), 256, 0, stream>>>(values, n, 1);
  };
  // listing: capture
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fifty_launches();  // Records the launches, and does not run them.
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
  CUDA_CHECK(cudaGraphDestroy(graph));
  const Launch replay = [&] { CUDA_CHECK(cudaGraphLaunch(executable, stream)); };
  // end of listing
  Table table =
      study.time({{"50 launches", fifty_launches, stream, 50}, {"graph", replay, stream, 50}});
  CUDA_CHECK(cudaGraphExecDestroy(executable));
  return table;
}
