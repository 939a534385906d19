// These cases make CUDA calls fail on purpose, so they have a program of their own.
#include "../experiments/support/misuse.cuh"
#include "testing/testing.cuh"

TEST_CASE("events on the kernel's stream take in all of it") {
  NEEDS_GPU();
  const misuse::Reading reading = misuse::right_way(stopwatch::Stream(cudaStreamNonBlocking));
  CHECK(reading.status == cudaSuccess);
  CHECK(1e3 * reading.ms > 0.99 * misuse::kernel_us);
}

TEST_CASE("an unrecorded event, or one without timing, is an invalid handle") {
  NEEDS_GPU();
  const stopwatch::Stream stream(cudaStreamNonBlocking);
  for (const auto attempt : {misuse::start_never_recorded, misuse::timing_disabled}) {
    const misuse::Reading reading = attempt(stream);
    CHECK(reading.status == cudaErrorInvalidResourceHandle);
    CHECK(reading.ms == 0);
  }
}

TEST_CASE("a pair that is read too soon is not ready") {
  NEEDS_GPU();
  CHECK(misuse::read_too_soon(stopwatch::Stream(cudaStreamNonBlocking)).status ==
        cudaErrorNotReady);
}

TEST_CASE("events on the wrong stream miss the kernel without an error") {
  NEEDS_GPU();
  const stopwatch::Stream stream(cudaStreamNonBlocking);
  const misuse::Reading right = misuse::right_way(stream);
  const misuse::Reading wrong = misuse::wrong_stream(stream);
  CHECK(wrong.status == cudaSuccess);
  CHECK(wrong.ms < right.ms / 2);
}
