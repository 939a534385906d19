// Adds CUPTI's records of kernels and copies to a trace.
#pragma once

#include "stopwatch/timing/cupti_tracer.hpp"
#include "trace.hpp"

// Traces until it is destroyed. problem() gives the reason if tracing is not possible.
struct Tracer : stopwatch::CuptiTracer {
  using CuptiTracer::CuptiTracer;

  // Appends the work that the GPU has finished to `trace`.
  void collect(Trace& trace) {
    for (const stopwatch::GpuActivity& one : take()) {
      trace.push_back({Lane::cupti, one.name, {one.start_us, one.end_us}});
    }
  }
};
