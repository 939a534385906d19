// CUDA graphs. A graph is the list of operations that were captured from one stream.
#include <set>
#include <vector>

#include "access_counter.hpp"
#include "launch.hpp"

struct CUgraph_st {
  std::vector<emulator::Operation> operations;
};
struct CUgraphExec_st : CUgraph_st {};

namespace emulator {
namespace {
cudaStream_t captured_stream = nullptr;
std::set<cudaGraphExec_t> executables;  // Those that are not destroyed yet.
}  // namespace

void reject_during_capture(const std::string& what) {
  if (captured_stream == nullptr) return;
  stop(what + " is not allowed between cudaStreamBeginCapture and cudaStreamEndCapture.", 1);
}

void submit(cudaStream_t stream, const Operation& operation) {
  if (stream != nullptr && stream->graph != nullptr) {
    return stream->graph->operations.push_back(operation);
  }
  if (stream == nullptr && captured_stream != nullptr && captured_stream->is_blocking) {
    reject_during_capture("Work in the default stream");
  }
  operation(stream);
}

}  // namespace emulator

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (stream == nullptr) emulator::stop("The default stream cannot be captured.", 1);
  if (emulator::captured_stream != nullptr) emulator::cannot_run("two captures at the same time");
  stream->graph = new CUgraph_st;
  emulator::captured_stream = stream;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (stream == nullptr || stream->graph == nullptr) {
    emulator::stop("cudaStreamEndCapture needs a stream that is being captured.", 1);
  }
  *graph = std::exchange(stream->graph, nullptr);
  emulator::captured_stream = nullptr;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long) {
  if (graph == nullptr) return cudaErrorInvalidValue;
  *executable = new CUgraphExec_st{*graph};
  emulator::executables.insert(*executable);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (executable == nullptr) return cudaErrorInvalidValue;
  if (!emulator::executables.contains(executable)) {
    emulator::stop("cudaGraphLaunch got a destroyed graph. Keep it until its last launch.", 1);
  }
  emulator::timeline::compute(emulator::timeline::launch_ns);
  ++emulator::transfer_counts.launches;
  for (const emulator::Operation& one : executable->operations) emulator::submit(stream, one);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  emulator::executables.erase(executable);
  delete executable;
  return cudaSuccess;
}
