// These cases make CUDA calls fail on purpose, so they have their own program.
#include "../experiments/support/misuse.cuh"
#include "testing/testing.cuh"

TEST_CASE("events on the kernel's stream measure the whole kernel") {
  NEEDS_GPU();
  const misuse::Result result = misuse::correct_use(stopwatch::Stream(cudaStreamNonBlocking));
  CHECK(result.status == cudaSuccess);
  CHECK(1e3 * result.ms > 0.99 * misuse::kernel_us);
}

TEST_CASE("an unrecorded event, or one without timing, is an invalid handle") {
  NEEDS_GPU();
  const stopwatch::Stream stream(cudaStreamNonBlocking);
  for (const auto attempt : {misuse::start_never_recorded, misuse::timing_disabled}) {
    const misuse::Result result = attempt(stream);
    CHECK(result.status == cudaErrorInvalidResourceHandle);
    CHECK(result.ms == 0);
  }
}

TEST_CASE("reading the time without synchronization returns cudaErrorNotReady") {
  NEEDS_GPU();
  CHECK(misuse::no_synchronization(stopwatch::Stream(cudaStreamNonBlocking)).status ==
        cudaErrorNotReady);
}

TEST_CASE("events on the wrong stream miss the kernel without an error") {
  NEEDS_GPU();
  const stopwatch::Stream stream(cudaStreamNonBlocking);
  const misuse::Result correct = misuse::correct_use(stream);
  const misuse::Result wrong = misuse::wrong_stream(stream);
  CHECK(wrong.status == cudaSuccess);
  CHECK(wrong.ms < correct.ms / 2);
}
