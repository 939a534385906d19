// doctor-programs [NAME [fixed]]
// Runs one of the small programs that the tests give to the doctor. Without a name, it lists those
// that every build can run.
#include "correct.cuh"
#include "mistimed_clocks.cuh"
#include "mistimed_events.cuh"
#include "other_apis.cuh"
#include "stopwatch/timing/cupti_tracer.hpp"

// The doctor cannot check these, and must say so.
const Programs unchecked = {
    {"unchecked.no-timer", [] { warm_up(); }},
    {"unchecked.events-in-a-graph", [] {
       cudaStream_t stream = new_stream();
       warm_up();
       const Event start, stop;
       CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
       CUDA_CHECK(cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal));
       launch(300, stream);
       CUDA_CHECK(cudaEventRecordWithFlags(stop, stream, cudaEventRecordExternal));
       run_captured_work(stream);
       print(stopwatch::elapsed_us(start, stop));
     }}};

int main(int argc, char** argv) try {
  Programs all;
  for (const Programs& some :
       {failed_calls, other_streams, extra_work, little_work, missing_waits, extra_host_time,
        slowed_down, other_apis, cublas_calls, correct_on_one_stream, correct_on_several_streams,
        correct_clocks, correct_without_waiting, unchecked}) {
    all.insert(some.begin(), some.end());
  }
  if (argc == 1) {
    for (const auto& program : all) std::puts(program.first.c_str());
    return 0;
  }
  all.insert(slow_builds.begin(), slow_builds.end());
#ifdef TRACES_ITSELF
  all["traces-itself"] = [] {
    warm_up();
    const stopwatch::CuptiTracer tracer;
    if (!tracer.problem().empty()) throw std::runtime_error("CUPTI: " + tracer.problem());
  };
#endif
  if (!all.contains(argv[1])) throw std::runtime_error("There is no program of this name.");
  fixed = argc > 2;
  all.at(argv[1])();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
